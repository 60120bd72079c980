"""Power cuts and failing calls, at the moments where they do the most harm. `python -m tools.power` tries the rest."""

import json
import shutil
import subprocess
import sys

import pytest

if sys.platform != "linux" or not shutil.which("cc"):
    pytest.skip("the shim needs Linux and cc", allow_module_level=True)

from tools.power import shim

from . import power_cases


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("power"))
    return json.loads(shim.run_python("-m", power_cases.__name__, folder, stdout=subprocess.PIPE, check=True).stdout)


@pytest.mark.slow
@pytest.mark.parametrize("case", [case.__name__ for case in power_cases.CASES])
def test_that(failures, case):
    assert failures[case] is None
