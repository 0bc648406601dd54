<scenegraphXML version="0.1.0">
  <channelData startFrame="1" endFrame="2"/>
  <instanceList>
    <instance name="yard" type="group" groupType="assembly" shot="12">
      <xform value="1 0 0 0 0 1 0 0 0 0 1 0 0.123456789012 2 3 1"/>
      <lookFile ref="yard.klf"/>
      <modifiers><attributeFile ref="yard.attributes" groupName="paint" customParser="p.so"/></modifiers>
      <arbitraryList>
        <attribute name="owner" type="string" value="layout"/>
        <attribute name="tint" type="floatList" value="0.25 0.5 1"/>
      </arbitraryList>
      <review>Not part of the format</review>
      <instanceList>
        <instance name="cart" type="reference" refType="xml" refFile="part.xml">
          <xform channelIndex="0"/>
        </instance>
        <instance name="tree" type="group" groupType="lodGroup">
          <bounds minx="-1" maxx="1" miny="0" maxy="4" minz="-1" maxz="1"/>
          <proxyList><proxy name="viewer" ref="tree_proxy.abc"/></proxyList>
          <instanceList>
            <instance name="hi" type="reference" refType="abc" refFile="tree_hi.abc">
              <lodData tag="hi" weight="1"/>
            </instance>
            <instance name="lo" type="reference" refType="abc" refFile="tree_lo.abc">
              <lodData tag="lo" weight="0.25"/>
            </instance>
          </instanceList>
        </instance>
      </instanceList>
    </instance>
  </instanceList>
</scenegraphXML>
