"""The sounds, paths and scripts that a scene's logic refers to."""

from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Object, Scene

from ...world.diagnostics import InputError, Location, Report
from ...world.logic.rules import Receiver
from ...world.logic.terms import Term
from ...world.model import Resource
from ..blender.compat import audio_library
from ..stored.access import stored


def file_resource(kind: type[Term], file: Path, report: Report, where: Location) -> Resource:
    from ...io import resources

    try:
        return resources.read_resource(kind, file, report, where, _sound_length)
    except InputError as error:
        report.error(str(error).replace("error: ", ""), where)
        return Resource(file)


def _sound_length(file: Path) -> float | None:
    """A sound's length as Blender measures it, for the formats other than WAV."""
    if (aud := audio_library()) is None:
        return None
    try:
        sound = aud.Sound(str(file))
        return float(sound.length / sound.specs[0])
    except aud.error:
        return None


def receiver_resource(
    scene: Scene, owner: Object, receiver: Receiver, report: Report, where: Location
) -> Resource:
    """The receiver's script: a Text of that name, or a file in the model's media root."""
    from ...io import resources

    homes = [home for home in scene.collection.children_recursive if owner.name in home.objects]
    text = bpy.data.texts.get(receiver.address)
    roots = [root for home in homes if (root := stored(home).model.root)]
    root = Path(bpy.path.abspath(roots[0] if roots else "//"))
    try:
        if text is not None:
            resource = resources.receiver_from_text(receiver, text.as_string(), text.name, report)
        elif roots or bpy.data.filepath or receiver.scheme == "gide":
            resource = resources.read_receiver(receiver, root, report, where)
        else:
            raise InputError(
                f"there is no Text '{receiver.address}'; save the .blend to use a file"
            )
    except InputError as error:
        report.error(str(error).replace("error: ", ""), where)
        return Resource()
    # A script knows its model's objects by the names that they had before Blender numbered them.
    aliases = {_unnumbered(obj.name): obj.name for home in homes for obj in home.objects}
    return replace(resource, aliases=aliases | {_unnumbered(owner.name): owner.name})


def _unnumbered(name: str) -> str:
    stem, _, number = name.rpartition(".")
    return stem if stem and number.isdigit() else name
