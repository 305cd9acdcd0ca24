import pandas as pd

import mmre
from mmre.presentation import paper


def test_table_accepts_documented_keywords(capsys):
    frame = pd.DataFrame({"MMRE": [0.256]}, index=["All"])
    paper.table(frame=frame, name=None, caption="Errors.", data=mmre.load("example"))
    assert capsys.readouterr().out.split()[-3:] == ["MMRE", "All", "0.26"]
