<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>urn:benchctl:{{ project | urlencode }}</id>
  <title>Regressions in {{ project }}</title>
  <author><name>benchctl</name></author>
  <updated>{{ places[-1].run.date.isoformat() }}</updated>
  {% for id, listed in regressions.items() %}
  <entry>
    <id>urn:benchctl:run:{{ id | urlencode }}</id>
    <title>{{ listed[0].name }}: {{ listed[0].shown.figures }}</title>
    <updated>{{ listed[0].place.run.date.isoformat() }}</updated>
    <link href="index.html{{ listed[0].graph }}"/>
    <summary>{% for change in listed %}{{ change.name }}: {{ change.shown.figures }}. {% endfor %}</summary>
  </entry>
  {% endfor %}
</feed>
