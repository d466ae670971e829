<idea-plugin>
  <id>correct-by-construction.cbc</id>
  <name>Correct by Construction</name>
  <vendor>Correct by Construction</vendor>
  <description>Has an agent work on the selected code, and shows each attempt, check and verdict of cbc.</description>
  <depends>com.intellij.modules.platform</depends>

  <extensions defaultExtensionNs="com.intellij">
    <toolWindow id="CBC" anchor="bottom" icon="AllIcons.Actions.Checked" factoryClass="cbc.plugin.RunWindow"/>
  </extensions>

  <actions>
    <action id="cbc.solve" class="cbc.plugin.SolveSelection" text="Run CBC on Selection">
      <add-to-group group-id="EditorPopupMenu" anchor="last"/>
      <keyboard-shortcut keymap="$default" first-keystroke="control alt V"/>
    </action>
    <action id="cbc.verify" class="cbc.plugin.Verify" text="Verify with CBC" icon="AllIcons.Actions.Execute">
      <add-to-group group-id="ToolsMenu" anchor="last"/>
    </action>
    <action id="cbc.apply" class="cbc.plugin.Apply" text="Apply the Agent's Change" icon="AllIcons.Actions.Checked"/>
  </actions>
</idea-plugin>
