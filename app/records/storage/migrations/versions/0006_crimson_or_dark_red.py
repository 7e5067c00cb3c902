"""Until now `crimson` stood for both 绛 and 暗红. What was stored under it gets a code that still says so."""

import zlib

import sqlalchemy as sql
from alembic import op

revision = "0006"
down_revision = "0005"

# Typed words cannot match these, because their quotation marks are stored escaped.
_IN_REVIEW = b'"body_colour":"crimson"', b'"body_colour":"crimson_or_dark_red"'
_IN_RESULTS = b'"body_colour","value":"crimson"', b'"body_colour","value":"crimson_or_dark_red"'


def upgrade() -> None:
    connection = op.get_bind()
    for visit_id, review in connection.execute(sql.text("SELECT id, review FROM visits")).all():
        if (renamed := review.replace(*_IN_REVIEW)) != review:
            update = sql.text("UPDATE visits SET review = :review WHERE id = :id")
            connection.execute(update, {"review": renamed, "id": visit_id})
    stored = connection.execute(sql.text("SELECT visit_id, packed FROM results"))
    for visit_id, packed in [row for row in stored if _IN_RESULTS[0] in zlib.decompress(row.packed)]:
        renamed = zlib.compress(zlib.decompress(packed).replace(*_IN_RESULTS), 1)
        update = sql.text("UPDATE results SET packed = :packed WHERE visit_id = :id")
        connection.execute(update, {"packed": renamed, "id": visit_id})
