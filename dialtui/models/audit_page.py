"""An audit as one HTML page that needs no other file, no network and no script."""

import base64
import functools
import io

import jinja2

from dialtui.models.audit import Audit
from dialtui.models.pictures import picture
from dialtui.phrases import printable

_FEWEST, _MOST = 20, 300  # suspects
_EXAMPLES = 3
_SUSPECT_SIDE, _EXAMPLE_SIDE = 288, 112

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Audit of {{ data.name }}</title>
<style>
:root { color-scheme: light dark; --muted: light-dark(#5c5c5c, #a8a8a8); }
body { font: 16px/1.45 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; }
h2, h3 { font-size: 1rem; margin: 0 0 .25rem; }
h3 { font-weight: normal; }
article { border-top: 1px solid #8886; padding: 1rem 0; break-inside: avoid; }
article > p { color: var(--muted); margin: 0 0 .5rem; font-size: .875rem; }
.lineup { display: flex; flex-wrap: wrap; gap: 1rem 1.5rem; align-items: flex-start; }
.labels { flex: 1 1 18rem; display: grid; gap: .5rem; }
.examples { display: flex; gap: .25rem; color: var(--muted); }
img { border-radius: 4px; min-width: 0; max-width: 100%; height: auto; }
</style>
<h1>{{ audit.headline }}</h1>
<p>In {{ data.name }}, judged by {{ audit.model }}. Here are the {{ rows | length }} most suspect
images, each beside the most trusted examples of its label and of the suggested one.</p>
{% for remark in audit.remarks() %}<p>{{ remark }}</p>{% endfor %}
{% for row in rows %}
<article>
<h2>{{ loop.index }}. {{ "%.0f%%" % (100 * audit.scores[row]) }} likely to be wrong</h2>
<p>{{ data.paths[row] }}</p>
<div class="lineup">
<img src="{{ source(row, large) }}" width="{{ large }}" height="{{ large }}" alt="The suspect">
<div class="labels">
{% for role, label in [("Labelled", data.labels[row]), ("Suggested", audit.suggested[row])] %}
<section>
<h3>{{ role }} <b>{{ data.classes[label] }}</b></h3>
<div class="examples">
{% for other in audit.examples(label, examples, row) %}
<img src="{{ source(other, small) }}" width="{{ small }}" height="{{ small }}"
     alt="{{ data.classes[label] }}" title="{{ data.paths[other] }}">
{% else %}No other image has this label.{% endfor %}
</div>
</section>
{% endfor %}
</div>
</div>
</article>
{% endfor %}
</html>
"""


def audit_page(audit: Audit) -> str:
    @functools.cache
    def source(row: int, side: int) -> str:
        content = io.BytesIO()
        picture(audit.collection, row, side).save(content, "JPEG", quality=85)
        return "data:image/jpeg;base64," + base64.b64encode(content.getvalue()).decode()

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, finalize=lambda value: printable(str(value))
    )
    return environment.from_string(_PAGE).render(
        audit=audit,
        data=audit.collection,
        rows=audit.ranking[: min(_MOST, _FEWEST + audit.estimate)].tolist(),
        source=source,
        examples=_EXAMPLES,
        large=_SUSPECT_SIDE,
        small=_EXAMPLE_SIDE,
    )
