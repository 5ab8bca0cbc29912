"""What `tune=true` chose, read from the rows' `tuning` column."""

import orjson
import pandas as pd

COLUMNS = """
    family solver setting search parameters instances settings spent_s limit_s note place
""".split()  # noqa: SIM905


def tunings(rows: pd.DataFrame) -> pd.DataFrame:
    """One line for each family and tuned setting.

    Its `place` is `edge` if any best value lies at the edge of those tried, `fixed` if the solver
    kept its defaults, and otherwise `inside`.
    """
    tuned, lines = rows[rows["tuning"] != ""], []
    for row in tuned.drop_duplicates(["family", "setting"]).to_dict("records"):
        record = orjson.loads(row["tuning"])
        places = {found["place"] for found in record["parameters"].values()}
        place = "fixed" if not places else "edge" if "edge" in places else "inside"
        lines.append(row | record | {"place": place})
    return pd.DataFrame(lines, columns=COLUMNS)
