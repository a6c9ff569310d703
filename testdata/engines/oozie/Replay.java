import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.oozie.*;
import org.apache.oozie.client.OozieClient;
import org.apache.oozie.service.*;
import org.apache.oozie.servlet.BaseJobServlet;
import org.apache.oozie.util.*;
import org.json.simple.JSONValue;

/**
 * An Oozie server without its HTTP front. It reads one request from each line, and answers with a line of JSON.
 * A request is "load", "schedule" or "run", a project's folder, and any KEY=VALUE, with tabs between them.
 */
public class Replay {
    static final String USER = "etl";
    /** The folders of HDFS in which the cases expect their files. */
    static final String[] FOLDERS = {"/apps/demo", "/user/etl/jobs/pair", "/user/etl/jobs/shared"};

    /** Launchers call nobody back: Runs asks for their state. */
    public static class NoCallbacks extends CallbackService {
        @Override
        public String createCallBackUrl(String actionId, String status) {
            return "";
        }
    }

    public static void main(String[] args) {
        PrintStream answers = System.out;
        System.setOut(System.err);
        try {
            Services services = new Services();
            services.getConf().set("oozie.services.ext", NoCallbacks.class.getName());
            // A coordinator starts no workflow, since only its schedule is wanted.
            services.getConf().setInt("oozie.service.coord.default.concurrency", 0);
            services.init();
            BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
            for (String line; (line = requests.readLine()) != null; ) {
                answers.println(JSONValue.toJSONString(answer(line.split("\t"))));
            }
        } catch (Throwable e) {
            e.printStackTrace();
        }
        Runtime.getRuntime().halt(0);
    }

    static Map<String, Object> answer(String[] request) throws Exception {
        upload(request[1]);
        Properties properties = new Properties();
        properties.setProperty(OozieClient.USER_NAME, USER);
        try (Reader file = new FileReader(request[1] + "/job.properties")) {
            properties.load(file);
        }
        for (String param : Arrays.copyOfRange(request, 2, request.length)) {
            properties.setProperty(param.split("=", 2)[0], param.split("=", 2)[1]);
        }
        Configuration conf;
        String id;
        try {
            conf = receive(properties);
            id = engine(conf).submitJob(new XConfiguration(new StringReader(text(conf))), false);
        } catch (InvocationTargetException e) {
            return Collections.singletonMap("refusal", e.getCause().toString());
        } catch (BaseEngineException | IOException e) {
            return Collections.singletonMap("refusal", e.toString());
        }
        switch (request[0]) {
            case "run":
                return Runs.run(id);
            case "schedule":
                return Collections.singletonMap("schedule", Schedules.list(id, conf));
            default:
                return Collections.emptyMap();
        }
    }

    static String text(Configuration conf) {
        return XmlUtils.prettyPrint(conf).toString();
    }

    static FileSystem hdfs() throws IOException {
        return FileSystem.get(new Configuration());
    }

    /** Empties HDFS of all but the servers' own files, then puts the project there. */
    static void upload(String project) throws IOException {
        for (FileStatus entry : hdfs().listStatus(new Path("/"))) {
            if (!entry.getPath().getName().equals("tmp")) {
                hdfs().delete(entry.getPath(), true);
            }
        }
        for (String folder : FOLDERS) {
            hdfs().copyFromLocalFile(new Path(project), new Path(folder));
        }
    }

    /** Takes the properties through the steps between Oozie's client and its engines. */
    static Configuration receive(Properties properties) throws Exception {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        new OozieClient("unused").writeToXml(properties, body);
        Configuration conf = new XConfiguration(new ByteArrayInputStream(body.toByteArray())).trim().resolve();
        Method check = BaseJobServlet.class.getDeclaredMethod("checkAuthorizationForApp", Configuration.class);
        check.setAccessible(true);
        check.invoke(null, conf);
        JobUtils.normalizeAppPath(USER, null, conf);
        return conf;
    }

    static BaseEngine engine(Configuration conf) {
        if (conf.get(OozieClient.APP_PATH) != null) {
            return new DagEngine(USER);
        }
        boolean bundle = conf.get(OozieClient.BUNDLE_APP_PATH) != null;
        return bundle ? new BundleEngine(USER) : new CoordinatorEngine(USER);
    }
}
