"""A scripted agent for following the manual: it fixes the app, and keeps to any review protocol."""

# It does the latter by sending back the forms that its envelope teaches.
MIMIC = r"""
echo fixed > app.txt
echo '{"order": "A-1"}'
python - "$NOTES/prompt-$TURNING_TURN.$TURNING_ATTEMPT" <<'END'
import os, re, sys
brief = open(sys.argv[1]).read().partition("## This is a")[2]
reports = ", ".join(re.findall(r"^> (m\d+), ", brief, re.MULTILINE))
for number, form in enumerate(re.findall(r"^    ---\n(?:    .*\n)+", brief, re.MULTILINE)):
    form = form.replace("src/example.py", "app.txt").replace("line: 12", "line: 1").replace("[m1]", f"[{reports}]")
    open(f"{os.environ['TURNING_OUTBOX']}/{number}.md", "w").write(re.sub("quote: .*", "quote: fixed", form))
END
"""
