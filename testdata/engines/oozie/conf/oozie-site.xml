<!-- Whatever decides a result keeps its default. -->
<configuration>
  <property><name>oozie.service.JPAService.create.db.schema</name><value>true</value></property>
  <property><name>oozie.service.JPAService.jdbc.url</name><value>jdbc:derby:memory:oozie;create=true</value></property>
  <property><name>oozie.service.WorkflowAppService.system.libpath</name><value>/tmp/sharelib</value></property>
  <property><name>oozie.action.ship.launcher.jar</name><value>true</value></property>
  <property><name>oozie.launcher.default.memory.mb</name><value>256</value></property>
</configuration>
