"""Commands repeat the defaults of what they call, so that help need not import it."""

from inspect import Parameter, signature

import pytest

from ancestra import cli
from ancestra.association import Options
from ancestra.workflows import association, calibration, local_ancestry, power, simulate, structure

# The options that a command takes as text, and parses.
PARSED = {"make"}


def defaults(function):
    """With None for anything empty."""
    return {
        name: None if own.default in ("", ()) else own.default
        for name, own in signature(function).parameters.items()
        if own.default is not Parameter.empty and repr(own.default) != "<factory>"
    }


@pytest.mark.parametrize(
    ("command", "called"),
    [
        (cli.assoc, association.Request),
        (cli.assoc, Options),
        (cli.calibrate, calibration.Request),
        (cli.local_ancestry, local_ancestry.Request),
        (cli.power, power.plan_power),
        (cli.simulate, simulate.Request),
        (cli.structure, structure.Request),
    ],
)
def test_a_command_has_the_defaults_of_the_library(command, called):
    ours, theirs = defaults(command), defaults(called)
    shared = ours.keys() & theirs.keys() - PARSED
    assert len(shared) > 2
    assert {name: ours[name] for name in shared} == {name: theirs[name] for name in shared}
