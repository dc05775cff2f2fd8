<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- for item in pages %}
<url><loc>{{ item.url }}</loc>{% if item.date %}<lastmod>{{ item.date }}</lastmod>{% endif %}</url>
{%- endfor %}
</urlset>
