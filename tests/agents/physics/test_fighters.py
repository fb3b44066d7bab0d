from leitai_agents.physics.fighters import body_model, capsules_of, compiled_model, named_parts


def test_a_named_part_has_its_own_capsule_and_the_feet_come_first(body):
    parts, model = named_parts(body), compiled_model(body)
    geoms = body_model(body).geoms[capsules_of(body, parts[::-1])]
    assert [model.geom(geom).name for geom in geoms] == [f"0/{part}" for part in parts[::-1]]
    assert {*parts[:2]} == {leg.foot for leg in body.roles.legs}
