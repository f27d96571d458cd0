<?xml version="1.0" encoding="UTF-8"?>
{% macro fill(colour) %}
          <PolygonSymbolizer>
            <Fill><CssParameter name="fill">{{ colour }}</CssParameter></Fill>
          </PolygonSymbolizer>
{%- endmacro %}
<StyledLayerDescriptor version="1.0.0" xmlns="http://www.opengis.net/sld" xmlns:ogc="http://www.opengis.net/ogc">
  <Abstract>{{ record.stamp }}</Abstract>
  <NamedLayer>
    <Name>land_use</Name>
    <UserStyle>
      <Title>Land use in {{ record.city }}</Title>
      <Abstract>{{ record.summary }}</Abstract>
      <FeatureTypeStyle>
        {% for name, colour in colours.items() %}
        <Rule>
          <Name>{{ name }}</Name>
          <Title>{{ name }}</Title>
          <ogc:Filter>
            <ogc:PropertyIsEqualTo>
              <ogc:PropertyName>{{ field }}</ogc:PropertyName>
              <ogc:Literal>{{ name }}</ogc:Literal>
            </ogc:PropertyIsEqualTo>
          </ogc:Filter>
{{ fill(colour) }}
        </Rule>
        {% endfor %}
        <Rule>
          <Name>Unclassified or no data</Name>
          <Title>Unclassified or no data</Title>
          {# Not an ElseFilter, which QGIS 3.22 paints over every class. #}
          <ogc:Filter>
            <ogc:PropertyIsNull><ogc:PropertyName>{{ field }}</ogc:PropertyName></ogc:PropertyIsNull>
          </ogc:Filter>
{{ fill(other) }}
        </Rule>
      </FeatureTypeStyle>
    </UserStyle>
  </NamedLayer>
</StyledLayerDescriptor>
