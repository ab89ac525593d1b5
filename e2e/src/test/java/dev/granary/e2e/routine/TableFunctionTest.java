package dev.granary.e2e.routine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedServers.Resolver.class)
class TableFunctionTest {
    private static final Path JARS = SharedServers.dataOf(3).resolve("functions");

    private static final String TRIALS = """
            import java.util.*;
            public class Trials implements dev.granary.api.TableFunction {
                public void run(List<Object> arguments, Iterator<Object[]> input, java.util.function.Consumer<Object[]> output) throws Exception {
                    switch ((String) arguments.get(0)) {
                        case "copy" -> input.forEachRemaining(output);
                        case "version" -> output.accept(new Object[] {%d, null, null, null, null, null});
                        case "throw" -> throw new java.io.IOException("no such price list");
                        case "error" -> throw new ServiceConfigurationError("no provider");
                        case "short" -> output.accept(new Object[] {1});
                        case "reach" -> Class.forName("org.duckdb.DuckDBDriver");
                        case "hide" -> {
                            try {
                                output.accept(new Object[] {1, "much too long", null, null, null, null});
                            } catch (RuntimeException hidden) {
                                return;
                            }
                        }
                        default -> {
                            while (true) {
                                output.accept(new Object[6]);
                                Thread.sleep(1);
                            }
                        }
                    }
                }
            }""";

    @TempDir
    static Path folder;

    private static ServerProcess server;
    private static GranaryClient admin;

    @BeforeAll
    static void install(SharedServers servers) throws IOException {
        server = servers.withCells(3);
        admin = server.client();
        FunctionJars.install(JARS, folder, Apps.HOME.resolve("examples/functions/SplitTags.java"));
        installTrials(1);
        admin.execute("""
                CREATE FUNCTION trials (what VARCHAR2, input SYS_REFCURSOR)
                RETURN TABLE (n NUMBER, t VARCHAR2(5), d DATE, f BINARY_DOUBLE, r RAW(4), b BOOLEAN) AS LANGUAGE JAVA NAME 'Trials'""");
    }

    @Test
    void theExampleRuns() throws IOException {
        List<Result> results = admin.execute(Files.readString(Apps.HOME.resolve("examples/functions/tags.sql")));
        assertThat(results.get(results.size() - 1).rows()).hasToString("[[new, 1], [oat, 1], [organic, 2], [rye, 1]]");
    }

    @Test
    void everyTypeComesBackAsItWent() {
        admin.execute("""
                CREATE TABLE tf_values PARTITION BY HASH (n) PARTITIONS 4 AS
                SELECT LEVEL * 100 / 8 n, NULLIF('é' || MOD(LEVEL, 9), 'é3') t, DATE '2020-01-01' + LEVEL / 24 d, LEVEL / 7d f,
                  HEXTORAW('00FF') r, MOD(LEVEL, 2) = 0 b FROM dual CONNECT BY LEVEL <= 20000""");
        assertThat(admin.query(
                                "WITH own AS (SELECT * FROM tf_values) SELECT * FROM TABLE(trials('copy', CURSOR(SELECT * FROM own))) ORDER BY n")
                        .rows())
                .hasSize(20_000)
                .isEqualTo(admin.query("SELECT * FROM tf_values ORDER BY n").rows());
        assertThat(admin.query(
                                "SELECT COUNT(*) FROM tf_values v JOIN TABLE(trials('copy', CURSOR(SELECT * FROM tf_values WHERE b))) c ON c.n = v.n")
                        .value())
                .hasToString("10000");
    }

    @Test
    void failuresNameTheirCause() {
        assertFails(admin, call("throw"), ErrorCode.FUNCTION_FAILED, "no such price list");
        assertFails(admin, call("error"), ErrorCode.FUNCTION_FAILED, "no provider");
        assertFails(admin, call("short"), ErrorCode.WRONG_COLUMN_COUNT, "Row 1 of ADMIN.TRIALS has 1 values, not 6");
        assertFails(admin, call("hide"), ErrorCode.VALUE_TOO_LONG, "column T: 'much too long'");
        assertFails(admin, call("reach"), ErrorCode.FUNCTION_FAILED, "ClassNotFoundException");
        assertFails(
                admin,
                "SELECT * FROM TABLE(trials('copy', CURSOR(SELECT 1 / (LEVEL - 2) FROM dual CONNECT BY LEVEL < 3)))",
                ErrorCode.DIVISION_BY_ZERO,
                "");
        assertFails(admin, "SELECT * FROM TABLE(trials('copy', 1))", ErrorCode.TYPE_MISMATCH, "must be CURSOR(query)");
        assertFails(
                admin,
                "SELECT (SELECT n FROM TABLE(trials('copy', CURSOR(SELECT o.dummy FROM dual)))) FROM dual o",
                ErrorCode.NOT_SUPPORTED,
                "enclosing query");
        assertFails(
                admin,
                "CREATE MATERIALIZED VIEW tf_kept AS " + call("copy"),
                ErrorCode.NOT_SUPPORTED,
                "materialized view");
        for (String name : List.of("Absent", "java.lang.Thread")) {
            admin.execute("CREATE OR REPLACE FUNCTION tf_absent RETURN TABLE (n NUMBER) AS LANGUAGE JAVA NAME '" + name
                    + "'");
            assertFails(admin, "SELECT * FROM TABLE(tf_absent())", ErrorCode.FUNCTION_NOT_INSTALLED, name);
        }
        admin.execute("EXPLAIN PLAN FOR " + call("throw"));
    }

    @Test
    void thePlanShowsTheCursor() {
        admin.execute("CREATE TABLE tf_planned AS SELECT 1 n, 'a' t FROM dual");
        String query = "SELECT n FROM TABLE(trials('throw', CURSOR(SELECT MAX(n) FROM tf_planned WHERE t = 'a')))";
        assertThat(String.join("\n", Answers.lines(admin.query("EXPLAIN PLAN FOR " + query))))
                .containsSubsequence(
                        "PICKLER FETCH", "TRIALS", "AGGREGATE", "TABLE ACCESS", "TF_PLANNED", "storage: ", "'a'");
    }

    @Test
    void anEndlessOneCanBeCancelled() throws Exception {
        GranaryClient session = server.client().openSession();
        Object id = session.query(
                        "SELECT sid || ',' || serial# FROM v$session WHERE sid = SYS_CONTEXT('USERENV', 'SID')")
                .value();
        CompletableFuture<?> running =
                CompletableFuture.runAsync(() -> assertFails(session, call("endless"), ErrorCode.CANCELLED, ""));
        while (!running.isDone()) {
            Thread.sleep(200);
            admin.execute("ALTER SYSTEM CANCEL SQL '" + id + "'");
        }
        running.get();
    }

    @Test
    void aReplacedJarIsUsedAtOnce() throws IOException {
        assertThat(admin.query(call("version")).value()).hasToString("1");
        installTrials(2000);
        assertThat(admin.query(call("version")).value()).hasToString("2000");
    }

    @Test
    void theCursorHasTheCallersPrivilegesAndPolicies() {
        admin.execute("""
                CREATE USER tf_user IDENTIFIED BY tf_user; GRANT CONNECT, CREATE PROCEDURE TO tf_user;
                CREATE FUNCTION tf_split (input IN SYS_REFCURSOR, separator VARCHAR2) RETURN TABLE (id NUMBER, tag CLOB) PIPELINED IS LANGUAGE JAVA NAME 'SplitTags';
                CREATE TABLE tf_rows AS SELECT 1 id, 'a,b' tags FROM dual UNION ALL SELECT 2, 'hidden' FROM dual;
                CREATE POLICY own ON tf_rows USING (id = 1)""");
        GranaryClient user = new GranaryClient(server.url(), "tf_user", "tf_user");
        String query = "SELECT tag FROM TABLE(admin.tf_split(CURSOR(SELECT * FROM admin.tf_rows), ',')) ORDER BY 1";
        assertFails(user, query, ErrorCode.TABLE_NOT_FOUND, "Table function ADMIN.TF_SPLIT does not exist");
        admin.execute("GRANT EXECUTE ON tf_split TO tf_user");
        assertFails(user, query, ErrorCode.TABLE_NOT_FOUND, "TF_ROWS");
        admin.execute("GRANT SELECT ON tf_rows TO tf_user");
        assertThat(user.query(query).rows()).hasToString("[[a], [b]]");
        assertFails(
                user,
                "CREATE FUNCTION mine RETURN TABLE (n NUMBER) AS LANGUAGE JAVA NAME 'Trials'",
                ErrorCode.INSUFFICIENT_PRIVILEGES,
                "ALTER SYSTEM");

        String ddl = (String) admin.query("SELECT DBMS_METADATA.GET_DDL('FUNCTION', 'TF_SPLIT') FROM dual")
                .value();
        admin.execute("DROP FUNCTION tf_split; " + ddl);
        assertFails(user, query, ErrorCode.TABLE_NOT_FOUND, "TF_SPLIT");
        admin.execute("GRANT EXECUTE ON tf_split TO tf_user");
        assertThat(user.query(query).rows()).hasSize(2);
    }

    @Test
    void jarsMayNotLieWhereSqlWrites() {
        assertThatThrownBy(() -> Apps.server(folder.resolve("data"))
                        .files(folder)
                        .setting("granary.functions", folder.resolve("jars").toString())
                        .start())
                .hasMessageContaining("must not lie under");
    }

    private static String call(String what) {
        return "SELECT * FROM TABLE(trials('" + what + "', CURSOR(SELECT 1 FROM dual)))";
    }

    private static void assertFails(GranaryClient client, String sql, ErrorCode code, String message) {
        assertThatThrownBy(() -> client.query(sql))
                .isInstanceOfSatisfying(
                        GranaryException.class,
                        error -> assertThat(error.code()).as(error.getMessage()).isEqualTo(code))
                .hasMessageContaining(message);
    }

    private static void installTrials(int version) throws IOException {
        FunctionJars.install(JARS, folder, Files.writeString(folder.resolve("Trials.java"), TRIALS.formatted(version)));
    }
}
