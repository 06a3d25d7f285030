<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="warpsmith" tests="{{ length(cases) + 1 }}" failures="{{ failed }}" errors="{% if error == "" %}0{% else %}1{% endif %}" time="{{ seconds }}">
<testsuite name="warpsmith {{ command }}" tests="{{ length(cases) + 1 }}" failures="{{ failed }}" errors="{% if error == "" %}0{% else %}1{% endif %}" skipped="{{ skipped }}" time="{{ seconds }}">
<properties><property name="subject" value="{{ subject }}"/></properties>
<testcase classname="{{ class }}" name="reaches a verdict" time="{{ seconds }}">{% if error != "" %}<error message="{{ error }}"/>{% endif %}<system-out>{{ summary }}</system-out></testcase>
{% for case in cases %}
{% if case.result == "failed" %}
<testcase classname="{{ class }}" name="{{ case.name }}"><failure type="{{ case.word }}" message="{{ case.word }}: {{ case.title }}">{{ case.detail }}</failure></testcase>
{% else if case.result == "skipped" %}
<testcase classname="{{ class }}" name="{{ case.name }}"><skipped message="{{ case.word }}: {{ case.title }}">{{ case.detail }}</skipped></testcase>
{% else %}
<testcase classname="{{ class }}" name="{{ case.name }}"><system-out>{{ case.word }}: {{ case.title }}</system-out></testcase>
{% endif %}
{% endfor %}
</testsuite>
</testsuites>
