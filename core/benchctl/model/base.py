"""The base of everything that is stored as JSON."""

from pydantic import BaseModel, ConfigDict

#: The version of the stored format and of `--json` results.
FORMAT = 1


class Model(BaseModel):
    model_config = ConfigDict(defer_build=True, ser_json_inf_nan="null")
