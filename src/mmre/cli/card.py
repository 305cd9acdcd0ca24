"""`mmre card`: print the read options that are inferred for a table, as TOML."""

from typing import Any

import typer

from mmre.cli.options import (
    CardFileOption,
    SourcesArgument,
    add_read_options,
    report_progress_and_errors,
)
from mmre.errors import AmbiguousInputError
lazy from mmre.io import format_card_toml, infer_read_options


@add_read_options(card=CardFileOption)
def run_card(sources: SourcesArgument, **options: Any) -> None:
    """Print how a table will be read, as a card to edit and give back with --card."""
    with report_progress_and_errors():
        inference_state = infer_read_options(sources, **options)
        card_text = format_card_toml(sources[0], inference_state)
        # Write bytes, because TOML is UTF-8 regardless of the terminal's encoding.
        typer.echo(card_text.encode(errors="replace"), nl=False)
        if inference_state.ambiguities:
            raise AmbiguousInputError(inference_state.ambiguities)
