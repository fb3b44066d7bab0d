import numpy as np
from numpy.testing import assert_allclose

from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.model import EDGE


def test_there_is_a_link_for_the_root_and_for_each_hinge_and_no_mass_is_lost(body):
    links = body_model(body).links
    assert len(links) == 1 + len(body.joints)
    assert (links["parent"] < np.arange(len(links))).all()
    assert_allclose(links["mass"].sum(), body.mass, rtol=1e-6)


def test_a_link_passes_through_a_jointless_part_of_its_parent_that_is_written_after_it(custom):
    links = """<body><freejoint/><geom name="trunk" size=".1"/>
        <body><joint name="hinge" range="-9 9"/><geom size=".1"/></body>
        <body><geom size=".1"/></body></body>"""
    body = custom(links, '<position joint="hinge" forcerange="-1 1"/>')
    assert body_model(body).parted.all()


def test_a_tilted_box_has_the_four_edges_of_its_sole(block):
    probes = body_model(block(euler="0 25 0", mass=2)).probes
    edges = probes[probes["kind"] == EDGE]
    lengths = np.linalg.norm(edges["end"] - edges["start"], axis=1)
    assert_allclose(sorted(lengths), [0.1, 0.1, 0.25, 0.25], rtol=1e-5)
    assert (edges["start"] + edges["end"]).sum(axis=0)[2] < 0
