"""Commands whose --help ends with their examples."""

from typing import Any

from typer.core import TyperCommand, TyperGroup


class _WithExamples:
    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from viewcone.coordinator.cli.examples import examples_of

        if lines := examples_of(ctx.command_path.partition(" ")[2]):
            with formatter.section("Examples"):
                # Written as they are, since a command that was wrapped could not be pasted.
                formatter.write("".join(f"  {line}\n" for line in lines))


class CommandWithExamples(_WithExamples, TyperCommand):
    pass


class GroupWithExamples(_WithExamples, TyperGroup):
    pass
