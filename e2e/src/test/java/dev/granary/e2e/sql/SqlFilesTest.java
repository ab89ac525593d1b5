package dev.granary.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.collect.Lists;
import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.SharedServers;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs each file in resources/sql on one cell and on three, and each query again: on three with each optimisation off
 * in turn, on one with all of them off. Under a statement may stand:
 *
 * <pre>
 * =&gt; 1 | text | NULL      a row; their order counts if the query ends with ORDER BY
 * =&gt; (no rows)
 * =! ERROR_CODE 1:8       the position is optional
 * =# 1 of 3 partitions
 * =# storage index skips
 * =# rewritten with A, B   or: not rewritten
 * </pre>
 */
@ExtendWith(SharedServers.Resolver.class)
class SqlFilesTest {
    private static final Pattern ORDERED = Pattern.compile("ORDER BY[^()]*(\\([^()]*\\)[^()]*)*$");

    /** A session for each user that a file has named with CONNECT. */
    static final class Connection {
        private final ServerProcess server;
        private final Map<String, GranaryClient> sessions = new HashMap<>();
        private String user = GranaryClient.ADMIN;

        Connection(ServerProcess server) {
            this.server = server;
        }

        void run(SqlFile.Case test, int cells) {
            if (test.sql().matches("CONNECT \\w+")) {
                user = test.sql().substring("CONNECT ".length());
            } else {
                check(
                        sessions.computeIfAbsent(
                                user,
                                name -> (name.equals(GranaryClient.ADMIN)
                                                ? server.client()
                                                : new GranaryClient(server.url(), name, name))
                                        .openSession()),
                        test,
                        cells);
            }
        }
    }

    @TestFactory
    List<DynamicContainer> files(SharedServers servers) throws IOException {
        List<DynamicContainer> containers = new ArrayList<>();
        for (SqlFile file : SqlFile.all()) {
            for (int cells : List.of(1, 3)) {
                Connection connection = new Connection(servers.withCells(cells));
                containers.add(DynamicContainer.dynamicContainer(
                        file.name() + " on " + cells,
                        file.cases().stream()
                                .map(test -> DynamicTest.dynamicTest(test.sql(), () -> connection.run(test, cells)))));
            }
        }
        return containers;
    }

    private static void check(GranaryClient session, SqlFile.Case test, int cells) {
        String sql = test.sql();
        String where = sql + " on " + cells + " cells";
        List<String> errors = test.marked("=! ");
        if (!errors.isEmpty()) {
            GranaryException error = catchThrowableOfType(GranaryException.class, () -> session.query(sql));
            assertThat(error).as(where).isNotNull();
            Position at = error.position();
            String position = errors.get(0).contains(":") && at != null ? " " + at.line() + ":" + at.column() : "";
            assertThat(error.code() + position)
                    .as("%s: %s", where, error.getMessage())
                    .isEqualTo(errors.get(0));
            checkText(error.getMessage(), test, where);
            return;
        }
        Result result;
        try {
            result = session.query(sql);
        } catch (GranaryException error) {
            throw new AssertionError(where + ": " + error.getMessage(), error);
        }
        if (!test.marked("=~ ").isEmpty()) {
            checkText(String.join("\n", Answers.lines(result)), test, where);
            return;
        }
        List<String> rows = test.marked("=> ");
        assertThat(result.columns().isEmpty())
                .as("a query, and only a query, has expected rows: %s", sql)
                .isEqualTo(rows.isEmpty());
        if (rows.isEmpty()) {
            return;
        }
        checkRows(result, sql, rows, where);
        for (String stat : test.marked("=# ")) {
            if (stat.equals("storage index skips")) {
                assertThat(result.stats().bytesSkipped()).as(where).isPositive();
            } else if (stat.equals("no figures")) {
                assertThat(List.of(
                                result.stats().partitionsScanned(),
                                result.stats().bytesEligible(),
                                result.stats().bytesSkipped(),
                                result.stats().bytesReturned()))
                        .as(where)
                        .containsOnly(0L);
            } else if (stat.contains("rewritten")) {
                List<String> views = result.stats().rewrittenWith().stream()
                        .map(name -> name.replaceAll(".*\\.", ""))
                        .sorted()
                        .toList();
                assertThat(views.isEmpty() ? "not rewritten" : "rewritten with " + String.join(", ", views))
                        .as(where)
                        .isEqualTo(stat);
            } else {
                assertThat(result.stats().partitionsScanned() + " of "
                                + result.stats().partitionsTotal() + " partitions")
                        .as(where)
                        .isEqualTo(stat);
            }
        }
        if (result.stats().partitionsTotal() > 0) {
            for (List<String> off : cells == 1 ? List.of(Answers.SWITCHES) : Lists.partition(Answers.SWITCHES, 1)) {
                checkRows(Answers.without(off, session, sql), sql, rows, where + " without " + off);
            }
        }
    }

    /** Patterns after =~ must be found in it, and those after =- must not. */
    private static void checkText(String text, SqlFile.Case test, String where) {
        test.marked("=~ ").forEach(pattern -> assertThat(text).as(where).containsPattern(pattern));
        test.marked("=- ").forEach(pattern -> assertThat(text).as(where).doesNotContainPattern(pattern));
    }

    private static void checkRows(Result result, String sql, List<String> expected, String where) {
        List<String> actual = result.rows().isEmpty() ? List.of("(no rows)") : Answers.lines(result);
        if (ORDERED.matcher(sql).find()) {
            assertThat(actual).as(where).isEqualTo(expected);
        } else {
            assertThat(actual.stream().sorted().toList())
                    .as(where)
                    .isEqualTo(expected.stream().sorted().toList());
        }
    }
}
