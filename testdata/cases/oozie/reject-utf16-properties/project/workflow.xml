<workflow-app xmlns="uri:oozie:workflow:0.5" name="w">
  <start to="end"/>
  <end name="end"/>
</workflow-app>
