"""Runs the Washington Post's elex-model on one file of arrays, and prints its estimates and CPU time as JSON.

It imports nothing of Sandık's, so that it can run in an environment of its own.
"""

import json
import os
import sys
import time

import numpy as np
import pandas as pd


class NoStorage:
    def __init__(self, *_arguments: object, **_options: object) -> None:
        pass


def main(file: str, setup: str) -> None:
    # It builds an S3 client even for local data. Nothing here may reach the network.
    os.environ.update(APP_ENV="local", AWS_EC2_METADATA_DISABLED="true", APP_LOG_LEVEL="ERROR")
    from elexmodel.handlers import s3

    s3.S3JsonUtil = s3.S3CsvUtil = NoStorage
    from elexmodel.client import ModelClient

    data = np.load(file)
    units = {
        "postal_code": [f"R{region}" for region in data["region"]],
        "geographic_unit_fips": [str(box) for box in range(len(data["region"]))],
    }
    sides = ("dem", "gop", "turnout")
    covariates = {f"previous_{k}": column for k, column in enumerate(data["previous_shares"].T)}
    features = list(covariates) if setup == "covariates" else []
    baseline = {f"baseline_{side}": column for side, column in zip(sides, data["baseline"].T, strict=True)}
    results = {f"results_{side}": column for side, column in zip(sides, data["results"].T, strict=True)}
    office = {
        "office": "P",
        "states": sorted(set(units["postal_code"])),
        "geographic_unit_types": ["county"],
        "features": list(covariates),
        "aggregates": ["postal_code", "unit"],
        "baseline_pointer": {side: side for side in sides},
    }
    current = pd.DataFrame(units | results | {"percent_expected_vote": 100 * data["complete"]})
    before = pd.DataFrame(units | baseline | covariates)

    start = time.process_time()
    estimates = ModelClient().get_estimates(
        current,
        "2000-01-01_XX_R",
        "P",
        ["dem", "gop"],
        prediction_intervals=[0.9],
        raw_config={"2000-01-01_XX_R": [office]},
        preprocessed_data=before,
        features=features,
        aggregates=["postal_code"],
        pi_method="gaussian",
        save_output=[],
    )
    seconds = time.process_time() - start
    votes = [float(estimates["state_data"][f"pred_{side}"].sum()) for side in sides[:2]]
    print(json.dumps({"votes": votes, "seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
