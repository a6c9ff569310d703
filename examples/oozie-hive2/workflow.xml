<!-- This needs beeline and a HiveServer2. A dry run shows the command without them. -->
<workflow-app xmlns="uri:oozie:workflow:0.5" name="top-customers">
  <start to="query"/>

  <action name="query">
    <hive2 xmlns="uri:oozie:hive2-action:0.2">
      <job-tracker>${jobTracker}</job-tracker>
      <name-node>${nameNode}</name-node>
      <prepare>
        <delete path="${nameNode}/reports/top/${day}"/>
      </prepare>
      <jdbc-url>${jdbcUrl}</jdbc-url>
      <script>top.hql</script>
      <param>day=${day}</param>
      <param>output=/reports/top/${day}</param>
    </hive2>
    <ok to="end"/>
    <error to="fail"/>
  </action>

  <kill name="fail">
    <message>the query failed: ${wf:errorMessage(wf:lastErrorNode())}</message>
  </kill>

  <end name="end"/>
</workflow-app>
