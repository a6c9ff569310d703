import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/** Starts HDFS and YARN's resource manager in the current folder, and prints a line once a node has joined. */
public class Cluster {
    public static void main(String[] args) {
        java.io.PrintStream ready = System.out;
        System.setOut(System.err);
        try {
            MiniDFSCluster hdfs =
                new MiniDFSCluster.Builder(new Configuration()).nameNodePort(8020).nameNodeHttpPort(50070).build();
            hdfs.waitActive();
            // The history server would make these closed to users, whose jobs and logs go there.
            for (String folder : new String[] {"/tmp", "/tmp/staging", "/tmp/staging/history"}) {
                FileSystem.mkdirs(hdfs.getFileSystem(), new Path(folder), new FsPermission((short) 01777));
            }
            ResourceManager yarn = new ResourceManager();
            yarn.init(new YarnConfiguration());
            yarn.start();
            for (int i = 0; yarn.getRMContext().getRMNodes().isEmpty(); i++) {
                if (i == 1200) {
                    throw new IllegalStateException("no node manager has joined");
                }
                Thread.sleep(100);
            }
            ready.println("ready");
        } catch (Throwable e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }
}
