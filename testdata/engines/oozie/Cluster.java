import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/** Starts HDFS and YARN in the current folder, and prints a line when they are ready. */
public class Cluster {
    public static void main(String[] args) {
        java.io.PrintStream ready = System.out;
        System.setOut(System.err);
        try {
            new MiniDFSCluster.Builder(new Configuration()).nameNodePort(8020).nameNodeHttpPort(50070)
                .build().waitActive();
            MiniMRYarnCluster yarn = new MiniMRYarnCluster("yarn");
            yarn.init(new Configuration());
            yarn.start();
            ready.println("ready");
        } catch (Throwable e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }
}
