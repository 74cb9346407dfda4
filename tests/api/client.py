"""Uploads, learns, publishes and decides through a client that was generated from the OpenAPI document."""

import io
import os
import sys
from http import HTTPStatus

from prentice_client.api.default import backup, decide, feedback, query, run, status, upload
from prentice_client.client import AuthenticatedClient
from prentice_client.models import (
    Answer,
    Decide,
    DecideRowsItem,
    DecideValues,
    Decision,
    Decisions,
    Judgement,
    Query,
    QueryParams,
    Refusal,
    Results,
    Run,
    Status,
    UploadDecimal,
    Verdict,
)
from prentice_client.types import File


def connect(token: str) -> AuthenticatedClient:
    return AuthenticatedClient(sys.argv[1], token, raise_on_unexpected_status=True, httpx_args={"trust_env": False})


def case(income: object) -> Decide:
    return Decide(outcome="outcome", values=DecideValues.from_dict({"income": income}))


client = connect(os.environ["PRENTICE_TOKEN"])

past = "".join(f"p{n};{n}.000;0{n:04};{'granted' if n <= 20 else 'refused'}\n" for n in range(1, 41))
table = f"id;income;zip;outcome\n{past}p41;k.A.;00041;refused\n"
imported = upload.sync(
    "past.csv",
    client=client,
    body=File(io.BytesIO(table.encode())),
    as_="applicant",
    decimal=UploadDecimal.COMMA,
    missing=["k.A.", "?"],
    column=["zip as ignored"],
)
assert isinstance(imported, Answer) and imported.result == "imported", imported

results = run.sync(client=client, body=Run(text="learn outcome. publish outcome."))
assert isinstance(results, Results) and [one.result for one in results.results] == ["learned", "published"], results

one = decide.sync(client=client, body=case(9000))
assert isinstance(one, Decision) and (one.value, one.version) == ("granted", 1) and one.reasons, one

rows = [DecideRowsItem.from_dict({"income": income}) for income in (9000, "35.000", None)]
many = decide.sync(client=client, body=Decide(outcome="outcome", rows=rows, reasons=False))
assert isinstance(many, Decisions) and [row.value for row in many.decisions] == ["granted", "refused", None], many
assert many.decisions[2].needs == ["income(this)"], many

found = query.sync(client=client, body=Query("income($who, ?n)", params=QueryParams.from_dict({"who": "p9"})))
assert isinstance(found, Answer) and [row.to_dict() for row in found.rows] == [{"n": 9000}], found

verdict = Judgement(Verdict.ACCEPT, outcome="outcome", object_="p41", value="refused")
judged = feedback.sync(client=client, body=verdict)
assert isinstance(judged, Answer) and judged.result == "judgement", judged

refused = decide.sync_detailed(client=client, body=case("plenty"))
assert refused.status_code == HTTPStatus.BAD_REQUEST and isinstance(refused.parsed, Refusal), refused
assert refused.parsed.error.code == "given_value_kind_differs", refused

stranger = status.sync(client=connect("another-token"))
assert isinstance(stranger, Refusal) and stranger.error.code == "token_wrong", stranger
assert isinstance(status.sync(client=client), Status)

archive = backup.sync_detailed(client=client)
assert archive.status_code == HTTPStatus.OK and archive.content.startswith(b"PK"), archive.status_code
print("The generated client works.")
