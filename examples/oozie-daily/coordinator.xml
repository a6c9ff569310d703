<!-- Every day at 02:00 UTC, once yesterday's log is complete. -->
<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="daily-views" frequency="${coord:days(1)}"
                 start="2020-06-26T02:00Z" end="2099-01-01T00:00Z" timezone="Asia/Shanghai">
  <datasets>
    <dataset name="logs" frequency="${coord:days(1)}" initial-instance="2020-06-01T00:00Z" timezone="UTC">
      <uri-template>${nameNode}/data/logs/${YEAR}-${MONTH}-${DAY}</uri-template>
    </dataset>
  </datasets>

  <input-events>
    <data-in name="log" dataset="logs">
      <instance>${coord:current(-1)}</instance>
    </data-in>
  </input-events>

  <action>
    <workflow>
      <app-path>${appRoot}/workflow</app-path>
      <configuration>
        <property>
          <name>input</name>
          <value>${coord:dataIn('log')}</value>
        </property>
        <property>
          <name>day</name>
          <value>${coord:formatTime(coord:dateOffset(coord:nominalTime(), -1, 'DAY'), 'yyyy-MM-dd')}</value>
        </property>
      </configuration>
    </workflow>
  </action>
</coordinator-app>
