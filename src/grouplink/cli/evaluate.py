from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def evaluate(
    truth: Annotated[Path, Argument(help="Record ids with their true labels, or true pairs.")],
    predicted: Annotated[list[Path], Argument(help="Record ids with their predicted clusters, or pairs.")],
    more_truth: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Where several files were linked, a further one that holds true labels."),
    ] = None,
    truth_pairs: Annotated[bool, Option("--truth-pairs", help="The truth lists linked pairs.")] = False,
    predicted_pairs: Annotated[
        bool, Option("--predicted-pairs", help="The predictions list linked pairs.")
    ] = False,
    column: Annotated[str | None, Option(metavar="NAME", help="The column of predicted clusters.")] = None,
    truth_column: Annotated[str | None, Option(metavar="NAME", help="The column of true labels.")] = None,
    unlisted: Annotated[
        Literal["singleton", "unlabelled"] | None,
        Option(help="Records that the truth lacks. [default: singleton for pairs, else unlabelled]"),
    ] = None,
    drop_unlabelled: Annotated[
        bool,
        Option("--drop-unlabelled", help="Remove unlabelled records from the predictions. This flatters."),
    ] = False,
    mapping: Annotated[
        Literal["greedy", "optimal"], Option(help="How true clusters are matched with predicted ones.")
    ] = "greedy",
    intervals: Annotated[
        bool,
        Option("--intervals", help="Add 95% intervals, and each prediction's difference from the first."),
    ] = False,
    seed: Annotated[int, Option(min=0, metavar="S", help="The seed of the intervals.")] = 0,
    by_size: Annotated[bool, Option("--by-size", help="Add the categories by true cluster size.")] = False,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    per_record: Annotated[Path | None, Option(metavar="OUT", help="Write each record's category.")] = None,
) -> None:
    """Score any linkage against a truth, record by record."""
    from grouplink.api.evaluate import align
    from grouplink.api.mentions import scores_by_link
    from grouplink.files.write import check_output, write_table
    from grouplink.records.sources import named_paths
    from grouplink.reporting.scorecard import Scorecard

    if per_record:
        check_output(per_record, truth, *(more_truth or ()), *predicted)
    aligned = align(
        {**named_paths([truth, *more_truth])} if more_truth else truth,
        list(predicted),
        truth_pairs=truth_pairs,
        predicted_pairs=predicted_pairs,
        truth_column=truth_column,
        column=column,
        unlisted=unlisted,
        drop_unlabelled=drop_unlabelled,
    )
    card = Scorecard(
        len(aligned.ids),
        mapping,
        aligned.scores(mapping),
        aligned.intervals(mapping, seed) if intervals else None,
        aligned.by_size(mapping) if by_size else None,
        scores_by_link(aligned),
    )
    if per_record:
        write_table(aligned.categories(mapping).reset_index(), per_record)
    print(card.json() if json else card.text(), end="")
