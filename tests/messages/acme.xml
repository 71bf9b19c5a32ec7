<?xml version="1.0"?>
<!-- A user's dialect, with every name that is awkward in C++. minimal.xml is not beside it. -->
<mavlink>
  <include>minimal.xml</include>
  <enums>
    <enum name="MAV_COMPONENT">
      <entry name="ACME_COMPONENT_PUMP" value="239"/>
    </enum>
    <enum name="ACME_MODE">
      <entry name="ACME_MODE_REVERSE" value="-1"/>
      <entry name="ACME_MODE_DEFAULT" value="0"/>
      <entry name="ACME_MODE_LINUX"/>
      <entry name="ACME_MODE_2_SPEED" value="0b10"/>
      <entry name="ACME_MODE_default" value="3"/>
      <entry name="ACME_MODE_ALIAS" value="3"/>
      <entry name="4" value="4"/>
    </enum>
    <enum name="ACME_PUMP" bitmask="true">
      <entry name="ACME_PUMP_DRY" value="1"/>
      <entry name="ACME_PUMP_HOT" value="2**63"/>
    </enum>
    <enum name="ACME_EMPTY"/>
  </enums>
  <messages>
    <message id="42000" name="ACME_PUMP">
      <field type="uint8_t" name="target_system"/>
      <field type="int8_t" name="class" enum="ACME_MODE"/>
      <field type="float" name="flowRate" units="l/s&#10;#error injected ??/"/>
      <field type="char[4]" name="encode" instance="true" units="\"/>
      <field type="uint16_t[2]" name="errno" enum="ACME_PUMP"/>
      <extensions/>
      <field type="double" name="2nd" enum="ACME_MODE"/>
      <field type="uint8_t" name="flow_rate" enum="NOT_DEFINED"/>
      <field type="char" name="__std"/>
    </message>
    <message id="16777215" name="acme_pump">
      <field type="int64_t" name="wire_bytes"/>
    </message>
  </messages>
</mavlink>
