"""The base of Worldcue's operators: diagnostics become one report, and never a traceback."""

from typing import Any

from bpy.types import Context, Operator

from ..world.diagnostics import Diagnostic, Report, WorldcueError

# The options of an argument that is neither shown nor remembered for the next call.
PASSING = {"HIDDEN", "SKIP_SAVE"}
_SHOWN = 8


def summary(diagnostics: tuple[Diagnostic, ...]) -> str:
    lines = [f"{d.where}: {d.message}" if str(d.where) else d.message for d in diagnostics[:_SHOWN]]
    if len(diagnostics) > _SHOWN:
        lines.append(f"and {len(diagnostics) - _SHOWN} more")
    return "\n".join(lines)


class ReportingOperator(Operator):
    """Subclasses implement `run`, which raises WorldcueError to cancel."""

    def run(self, context: Context, report: Report) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        report = Report()
        try:
            self.run(context, report)
        except WorldcueError as error:
            return self.failed(error)
        return self.succeeded(report)

    def failed(self, error: WorldcueError) -> set[Any]:
        self.report({"ERROR"}, summary(error.diagnostics))
        return {"CANCELLED"}

    def succeeded(self, report: Report) -> set[Any]:
        if report.warnings:
            self.report({"WARNING"}, summary(report.warnings))
        return {"FINISHED"}
