<?xml version="1.0"?>
<mavlink>
  <messages>
    <message id="42800" name="SPRAYER_STATUS">
      <field type="float" name="flow" units="l/min">What leaves the nozzles.</field>
      <field type="uint8_t" name="tank" units="%">What is left.</field>
    </message>
  </messages>
</mavlink>
