<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ site.base_url }}</id>
<title>{{ site.title }}</title>
{%- if site.description %}
<subtitle>{{ site.description }}</subtitle>
{%- endif %}
<link href="{{ site.base_url }}"/>
<link rel="self" type="application/atom+xml" href="{{ site.base_url }}feed.xml"/>
<updated>{{ updated }}</updated>
<author><name>{{ site.title }}</name></author>
{%- for entry in entries %}
<entry>
<id>{{ entry.url }}</id>
<title>{{ entry.title }}</title>
<link href="{{ entry.url }}"/>
<updated>{{ entry.updated or updated }}</updated>
{%- for author in entry.authors %}
<author><name>{{ author }}</name></author>
{%- endfor %}
{%- for tag in entry.tags %}
<category term="{{ tag }}"/>
{%- endfor %}
<summary>{{ entry.summary }}</summary>
</entry>
{%- endfor %}
</feed>
