<!-- The HDFS and YARN on which both Oozies run. CDH 5 has this line of Hadoop. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>flowrun</groupId>
  <artifactId>minicluster</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId><artifactId>hadoop-minicluster</artifactId><version>2.6.5</version>
      <exclusions>
        <exclusion><groupId>jdk.tools</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- The version of Hadoop's release. Maven would pick an older one, with which the web services fail. -->
    <dependency>
      <groupId>org.apache.httpcomponents</groupId><artifactId>httpclient</artifactId><version>4.2.5</version>
    </dependency>
  </dependencies>
</project>
