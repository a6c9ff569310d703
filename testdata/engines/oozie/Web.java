import java.io.PrintStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.oozie.service.Services;
import org.apache.oozie.servlet.*;
import org.apache.oozie.test.EmbeddedServletContainer;

/** An Oozie server with its web services. It prints its URL when it is ready. */
public class Web {
    public static void main(String[] args) {
        PrintStream ready = System.out;
        System.setOut(System.err);
        try {
            Services services = new Services();
            shortenWaits(services.getConf());
            services.init();
            EmbeddedServletContainer web = servlets();
            web.start();
            // Launchers call back to this address, whose port is known only now.
            services.getConf().set("oozie.base.url", web.getContextURL());
            ready.println(web.getContextURL());
        } catch (Throwable e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    static void shortenWaits(Configuration conf) {
        conf.setInt("oozie.service.CoordMaterializeTriggerService.scheduling.interval", 1);
        conf.setInt("oozie.service.StatusTransitService.statusTransit.interval", 1);
        conf.setInt("oozie.service.PauseTransitService.PauseTransit.interval", 1);
        conf.setInt("oozie.service.ActionCheckerService.action.check.interval", 1);
        conf.setInt("oozie.service.ActionCheckerService.action.check.delay", 5);
        conf.setInt("oozie.action.retry.interval", 1);
        // These are in milliseconds.
        conf.setInt("oozie.service.coord.input.check.requeue.interval", 1000);
        conf.setInt("oozie.command.default.requeue.delay", 500);
    }

    /** The paths are those of a release, in which the jobs of v2 are served by v1's servlet. */
    static EmbeddedServletContainer servlets() {
        EmbeddedServletContainer web = new EmbeddedServletContainer("oozie");
        web.addServletEndpoint("/versions", VersionServlet.class);
        web.addServletEndpoint("/callback/*", CallbackServlet.class);
        web.addServletEndpoint("/v2/admin/*", V2AdminServlet.class);
        web.addServletEndpoint("/v2/jobs", V1JobsServlet.class);
        web.addServletEndpoint("/v2/job/*", V2JobServlet.class);
        web.addServletEndpoint("/v2/validate/*", V2ValidateServlet.class);
        web.addFilter("/*", HostnameFilter.class);
        web.addFilter("/versions/*", AuthFilter.class);
        web.addFilter("/v2/*", AuthFilter.class);
        return web;
    }
}
