<workflow-app xmlns="uri:oozie:workflow:0.5" name="page-views">
  <global>
    <job-tracker>${jobTracker}</job-tracker>
    <name-node>${nameNode}</name-node>
  </global>

  <start to="count"/>

  <action name="count">
    <shell xmlns="uri:oozie:shell-action:0.3">
      <exec>count.sh</exec>
      <argument>${day}</argument>
      <file>count.sh</file>
      <file>${input}/views.log</file>
    </shell>
    <ok to="mark"/>
    <error to="fail"/>
  </action>

  <action name="mark">
    <fs>
      <touchz path="${nameNode}/data/views/${day}/_SUCCESS"/>
    </fs>
    <ok to="end"/>
    <error to="fail"/>
  </action>

  <kill name="fail">
    <message>${wf:lastErrorNode()} failed: ${wf:errorMessage(wf:lastErrorNode())}</message>
  </kill>

  <end name="end"/>
</workflow-app>
