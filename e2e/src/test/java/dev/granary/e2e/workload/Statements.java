package dev.granary.e2e.workload;

import static dev.granary.e2e.Waiting.await;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Starts and stops the statements of these tests. */
final class Statements {

    static final String TABLE =
            "CREATE TABLE numbers AS SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 20000; GRANT SELECT, UPDATE ON numbers TO PUBLIC";
    static final String SHORT = "SELECT COUNT(*) FROM admin.numbers";
    static final String RUNAWAY = "SELECT MAX(a.n + b.n * c.n) FROM admin.numbers a, admin.numbers b, admin.numbers c";

    private Statements() {}

    /** Gives the error's code, or OK. */
    static String outcome(GranaryClient client, String sql) {
        try {
            client.execute(sql);
            return "OK";
        } catch (GranaryException failure) {
            return failure.code().name();
        }
    }

    static CompletableFuture<String> start(GranaryClient client, String sql) {
        return CompletableFuture.supplyAsync(() -> outcome(client, sql), work -> new Thread(work).start());
    }

    static String row(GranaryClient client, String query) {
        return String.join("; ", Answers.lines(client.query(query)));
    }

    static String figures(GranaryClient admin, String group, String columns) {
        return row(admin, "SELECT " + columns + " FROM v$rsrc_consumer_group WHERE name = '" + group + "'");
    }

    static void awaitPool(GranaryClient admin, String group, int active, int queued) {
        await(() -> figures(admin, group, "active_sessions, queue_length").equals(active + " | " + queued));
    }

    /** Sends CANCEL SQL or KILL SESSION for each of a user's statements that is past its queue. */
    static void stop(GranaryClient admin, String how, String user) {
        String query =
                "SELECT sid || ',' || serial# FROM gv$session WHERE status = 'ACTIVE' AND event IS NULL AND username = '"
                        + user + "'";
        List<String> sessions = new ArrayList<>();
        // The view leaves out a coordinator that is slow to answer.
        await(() -> sessions.addAll(Answers.lines(admin.query(query))));
        sessions.forEach(session -> admin.execute("ALTER SYSTEM " + how + " '" + session + "'"));
    }

    /** Returns once the cells have stopped working for the group. */
    static void awaitIdle(GranaryClient admin, String group) {
        await(() -> {
            String used = figures(admin, group, "consumed_cpu_time");
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            return used.equals(figures(admin, group, "consumed_cpu_time"));
        });
    }
}
