"""Draws one use of a behaviour: a line for each of its settings."""

from typing import Any

from ..scene.editing.behaviours.uses import settings_in
from ..scene.logic import term_rows
from ..world.logic.behaviours import BehaviourSetting, VectorSetting
from ..world.logic.terms import Form
from .drawing import button
from .item_editor import ItemEditor


class UseEditor(ItemEditor):
    def draw(self, layout: Any) -> None:
        if (tree := self.rows[0].behaviour) is None:
            layout.prop(self.rows[0], "behaviour", text="")
            return
        given = term_rows.children(self.rows, 0, "given")
        values = {(self.rows[i].setting, self.rows[i + 1].kind): i + 1 for i in given}
        column = layout.column()
        for ref, setting in settings_in(tree).items():
            split = column.split(factor=0.33, align=True)
            label, text = split.row(), ref.get().name.replace("_", " ").title()
            label.alignment, label.emboss = "RIGHT", "NONE"
            self.button(label, "reset_setting", 0, text, setting=ref.uid)
            if index := values.get((ref.uid, type(setting).__name__)):
                self.value(split, index, setting)
            else:  # the setting is newer than the use
                self.button(split, "reset_setting", 0, "Set…", setting=ref.uid)
        line = layout.row(align=True)
        button(line, "open_behaviour", "Edit", "GREASEPENCIL", name=tree.name_full)
        self.button(line, "unpack_behaviour", 0, "Unpack")
        self.button(line, "copy_behaviour", 0, icon="COPYDOWN")
        if tree.users - tree.use_fake_user > 1 or tree.library:
            self.button(line, "separate_behaviour", 0, icon="DUPLICATE")

    def value(self, layout: Any, index: int, setting: BehaviourSetting) -> None:
        field, is_optional = setting.value_field, getattr(setting, "optional", True)
        line = layout.row(align=True)
        if setting.slot.form is Form.NAME:
            self.reference(line, index, field, setting.slot, is_optional)
        else:
            line.alert = not (is_optional or getattr(self.rows[index], field))
            is_vector = isinstance(setting, VectorSetting)
            (line.column(align=True) if is_vector else line).prop(self.rows[index], field, text="")
