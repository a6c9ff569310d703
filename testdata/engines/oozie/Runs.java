import java.io.File;
import java.nio.file.*;
import java.util.*;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.apache.oozie.*;
import org.apache.oozie.client.*;
import org.apache.oozie.command.wf.ActionCheckXCommand;

/** Runs a workflow, and reports it in the words of expect.json. */
class Runs {
    static final DagEngine ENGINE = new DagEngine(Replay.USER);
    static final String STDOUT_MARK = "Stdoutput ";
    static final YarnClient YARN = YarnClient.createYarnClient();

    static {
        YARN.init(new YarnConfiguration());
        YARN.start();
    }

    static Map<String, Object> run(String id) throws Exception {
        ENGINE.start(id);
        long deadline = System.currentTimeMillis() + 300_000;
        while (poll(id) && System.currentTimeMillis() < deadline) {
            Thread.sleep(500);
        }
        Map<String, Object> jobs = new TreeMap<>(), result = new TreeMap<>();
        addJobs(id, "", jobs);
        result.put("status", ENGINE.getJob(id).getStatus().toString());
        result.put("jobs", jobs);
        return result;
    }

    /** Has the server look at each action whose launcher or child has ended, and says whether anything is still to come. */
    static boolean poll(String id) throws Exception {
        WorkflowJob job = ENGINE.getJob(id);
        boolean busy = job.getStatus() == WorkflowJob.Status.RUNNING || job.getStatus() == WorkflowJob.Status.PREP;
        for (WorkflowAction action : job.getActions()) {
            if (isChild(action) && poll(action.getExternalId())) {
                busy = true;
            } else if (action.getStatus() == WorkflowAction.Status.RUNNING
                && (isChild(action) || launcherHasEnded(action))) {
                new ActionCheckXCommand(action.getId()).call();
            }
        }
        return busy;
    }

    static String application(WorkflowAction action) {
        return String.valueOf(action.getExternalId()).replace("job_", "application_");
    }

    static boolean launcherHasEnded(WorkflowAction action) throws Exception {
        String id = application(action);
        return id.startsWith("application_")
            && YARN.getApplicationReport(ConverterUtils.toApplicationId(id)).getFinishTime() > 0;
    }

    static boolean isChild(WorkflowAction action) {
        return action.getType().equals("sub-workflow") && String.valueOf(action.getExternalId()).endsWith("-W");
    }

    static void addJobs(String id, String prefix, Map<String, Object> jobs) throws Exception {
        for (WorkflowAction action : ENGINE.getJob(id).getActions()) {
            if (action.getType().startsWith(":") || action.getType().equals("switch")) {
                continue;
            }
            Map<String, Object> job = new TreeMap<>();
            job.put("status", action.getStatus().toString().replace("OK", "SUCCEEDED").replace("ERROR", "FAILED"));
            job.put("attempts", action.getUserRetryCount() + 1);
            job.put("stdout", stdout(action));
            job.put("error", action.getErrorCode() + " " + action.getErrorMessage());
            jobs.put(prefix + action.getName(), job);
            if (isChild(action)) {
                addJobs(action.getExternalId(), prefix + action.getName() + ":", jobs);
            }
        }
    }

    /** What the command printed in its last attempt, from the logs of the launcher's containers. */
    static List<String> stdout(WorkflowAction action) throws Exception {
        List<String> lines = new ArrayList<>();
        File[] containers = new File("containers", application(action)).listFiles();
        for (File container : containers == null ? new File[0] : containers) {
            Path log = container.toPath().resolve("stdout");
            if (Files.exists(log)) {
                Files.readAllLines(log).stream().filter(line -> line.startsWith(STDOUT_MARK))
                    .forEach(line -> lines.add(line.substring(STDOUT_MARK.length())));
            }
        }
        return lines;
    }
}
