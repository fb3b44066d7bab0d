"""Pictures of motion, ray cast on the processor: no GL, display or system package is needed."""

from leitai.render.filmstrips import filmstrip

__all__ = ["filmstrip"]
