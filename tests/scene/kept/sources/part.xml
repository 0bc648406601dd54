<scenegraphXML version="0.1.0">
  <instanceList>
    <instance name="wheel" type="group">
      <xform value="1 0 0 0 0 1 0 0 0 0 1 0 0 0.5 0 1"/>
      <instanceList/>
    </instance>
  </instanceList>
</scenegraphXML>
