<workflow-app xmlns="uri:oozie:workflow:0.5" name="orders">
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
      <file>orders.csv</file>
      <capture-output/>
    </shell>
    <ok to="any-orders"/>
    <error to="fail"/>
  </action>

  <decision name="any-orders">
    <switch>
      <case to="report">${wf:actionData('count')['rows'] gt 0}</case>
      <default to="end"/>
    </switch>
  </decision>

  <action name="report">
    <shell xmlns="uri:oozie:shell-action:0.3">
      <exec>report.sh</exec>
      <argument>${day}</argument>
      <argument>${wf:actionData('count')['rows']}</argument>
      <file>report.sh</file>
      <file>orders.csv</file>
    </shell>
    <ok to="end"/>
    <error to="fail"/>
  </action>

  <kill name="fail">
    <message>${wf:lastErrorNode()} failed: ${wf:errorMessage(wf:lastErrorNode())}</message>
  </kill>

  <end name="end"/>
</workflow-app>
