{% macro symbol(number, colour) %}
      <symbol name="{{ number }}" type="fill" alpha="1">
        <layer class="SimpleFill">
          <Option type="Map">
            <Option name="color" type="QString" value="{{ rgb(colour) | join(',') }},255"/>
            <Option name="outline_color" type="QString" value="{{ rgb(colour) | join(',') }},255"/>
            <Option name="outline_width" type="QString" value="0"/>
          </Option>
        </layer>
      </symbol>
{%- endmacro %}
<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>
<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="{{ field }}">
    <categories>
      {% for name in colours %}
      <category symbol="{{ loop.index }}" value="{{ name }}" label="{{ name }}" type="string" render="true"/>
      {% endfor %}
      <category symbol="0" value="" label="Unclassified or no data" type="string" render="true"/>
    </categories>
    <symbols>
{{ symbol(0, other) }}
      {% for colour in colours.values() %}
{{ symbol(loop.index, colour) }}
      {% endfor %}
    </symbols>
  </renderer-v2>
  <layerGeometryType>2</layerGeometryType>
  <provenance summary="{{ record.summary }}">{{ record.stamp }}</provenance>
</qgis>
