<!-- Hadoop's defaults are the local file system and local MapReduce. These only keep its files in the test's folder. -->
<configuration>
  <property><name>hadoop.tmp.dir</name><value>${java.io.tmpdir}/hadoop</value></property>
  <property><name>mapreduce.jobtracker.staging.root.dir</name><value>${java.io.tmpdir}/staging</value></property>
</configuration>
