package dev.granary.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.ServerProcess;
import dev.granary.coordinator.rest.Endpoint;
import dev.granary.e2e.Apps;
import dev.granary.sql.grammar.OracleSqlParser;
import dev.granary.sql.parse.Script;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.statement.Procedures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.Trees;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each line of {@code security/access.txt} as every kind of user. */
class AccessTest {
    private static final List<String> RANKS = List.of("anyone", "reader", "writer", "owner", "admin");
    private static final Set<String> REFUSALS = Set.of(
            "INSUFFICIENT_PRIVILEGES",
            "TABLE_NOT_FOUND",
            "SEQUENCE_NOT_FOUND",
            "DIRECTORY_NOT_FOUND",
            "MINING_MODEL_NOT_FOUND");
    private static final Pattern REQUEST = Pattern.compile("(GET|PUT|POST|DELETE) (/\\S+) ?(.*)");
    private static final AtomicInteger RUNS = new AtomicInteger(100);

    @TempDir
    static Path folder;

    private static ServerProcess server;
    private static String idleSession;

    record Rule(String who, String privilege, String setup, String action) {
        @Override
        public String toString() {
            return action;
        }
    }

    static List<Rule> rules() throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/security/access.txt")).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> Stream.of(line.split("\\|", 4)).map(String::strip).toList())
                .map(parts -> new Rule(parts.get(0), parts.get(1), parts.get(2), parts.get(3)))
                .toList();
    }

    @BeforeAll
    static void start() throws IOException {
        server = Apps.server(folder.resolve("data"))
                .files(Files.createDirectory(folder.resolve("files")))
                .keyFile(Files.writeString(folder.resolve("keys"), "5a".repeat(32)))
                .start();
        for (String user : List.of("anyone", "reader", "writer", "owner", "vault", "holder", "locked", "nobody")) {
            run("admin", "CREATE USER %s IDENTIFIED BY %s".formatted(user, user));
        }
        run("admin", """
                GRANT CREATE SESSION TO anyone, reader, writer, owner, vault, holder;
                GRANT RESOURCE, CREATE VIEW, CREATE MATERIALIZED VIEW, CREATE SYNONYM, CREATE DIMENSION TO owner, vault;
                GRANT CREATE MINING MODEL TO owner, vault;
                CREATE DIRECTORY files AS '.'; GRANT READ ON DIRECTORY files TO owner, vault;
                CREATE TOPIC events AS 'events' ON BROKER absent; GRANT READ, WRITE ON TOPIC events TO PUBLIC;
                GRANT DBA TO locked; ALTER USER locked ACCOUNT LOCK; ALTER USER vault ENABLE PROTECTION""");
        idleSession = (String) server.client()
                .openSession()
                .query("SELECT sid || ',' || serial# FROM v$session WHERE sid = SYS_CONTEXT('USERENV', 'SID')")
                .value();
        for (String owner : List.of("owner", "vault")) {
            run(owner, """
                    CREATE TABLE t (id NUMBER, n NUMBER); INSERT INTO t VALUES (1, 1); CREATE TABLE spare (id NUMBER, n NUMBER);
                    CREATE TABLE parts (id NUMBER, n NUMBER) PARTITION BY LIST (id) (PARTITION p VALUES (1));
                    CREATE VIEW v AS SELECT id FROM t; CREATE SEQUENCE s""");
            for (String object : List.of("t", "spare", "parts", "v", "s")) {
                run(owner, "GRANT SELECT ON %s TO reader; GRANT ALL ON %s TO writer".formatted(object, object));
            }
        }
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @ParameterizedTest
    @MethodSource("rules")
    void onlyThoseNamedAreLetThrough(Rule rule) {
        int least = RANKS.indexOf(rule.who.replace(" upkeep", ""));
        String prepared = prepare(rule, "owner");
        assertThat(attempt(new Rest(server.url(), ""), prepared).code()).isEqualTo("NOT_AUTHENTICATED");
        assertThat(attempt(as("locked"), prepared).code()).isEqualTo("ACCOUNT_LOCKED");
        assertThat(attempt(as("nobody"), prepared).code()).isEqualTo("NO_CREATE_SESSION");
        RANKS.subList(0, least).forEach(user -> expect(false, user, prepared));
        RANKS.subList(least, RANKS.size())
                .forEach(user -> expect(true, user, user.equals(RANKS.get(least)) ? prepared : prepare(rule, "owner")));
        if (!rule.privilege.isEmpty()) {
            run("admin", "GRANT " + rule.privilege + " TO holder");
            try {
                expect(true, "holder", prepare(rule, "owner"));
            } finally {
                run("admin", "REVOKE " + rule.privilege + " FROM holder");
            }
        }
        if (rule.action.contains("@")) {
            expect(rule.who.endsWith("upkeep"), "admin", prepare(rule, "vault"));
        }
    }

    @Test
    void everyKindOfStatementHasARule() throws IOException {
        Set<Class<?>> covered = rules().stream()
                .filter(rule -> !REQUEST.matcher(rule.action).matches())
                .flatMap(rule -> Script.split(fill(rule.action, "owner", "1")).stream())
                .flatMap(text -> Trees.getDescendants(SqlParser.statement(text)).stream())
                .map(Object::getClass)
                .collect(Collectors.toSet());
        List<Class<?>> kinds = Stream.of(OracleSqlParser.class.getClasses())
                .filter(kind -> kind.getSuperclass().getSimpleName().endsWith("StatementContext"))
                .toList();
        assertThat(kinds).hasSizeGreaterThan(60).allMatch(covered::contains);
        String all = rules().toString();
        assertThat(Procedures.names())
                .allMatch(name -> Pattern.compile(name + "\\b").matcher(all).find());
    }

    @Test
    void everyEndpointHasARule() throws IOException {
        List<String> requests = rules().stream().map(Rule::action).toList();
        for (Endpoint endpoint : Endpoint.values()) {
            assertThat(requests)
                    .as(endpoint.name())
                    .anyMatch(request -> request.matches(
                            endpoint.method() + " " + endpoint.path().replaceAll(":\\w+", "[^/ ]+") + "( .*)?"));
        }
        List<String> described = new ArrayList<>();
        new Rest(server.url(), "")
                .send("GET", "/q/openapi?format=json", "")
                .json()
                .get("paths")
                .forEachEntry((path, methods) -> methods.fieldNames()
                        .forEachRemaining(method -> described.add(
                                method.toUpperCase(Locale.ROOT) + " " + path.replaceAll("\\{(\\w+)}", ":$1"))));
        described.removeIf(route -> route.startsWith("PARAMETERS"));
        assertThat(described)
                .containsExactlyInAnyOrderElementsOf(Stream.of(Endpoint.values())
                        .map(endpoint -> endpoint.method() + " " + endpoint.path())
                        .toList());
    }

    private static String prepare(Rule rule, String schema) {
        String run = Integer.toString(RUNS.incrementAndGet());
        if (!rule.setup.isEmpty()) {
            run(
                    rule.setup.startsWith("admin:") ? "admin" : schema,
                    fill(rule.setup.replace("admin:", ""), schema, run));
        }
        return fill(rule.action, schema, run);
    }

    private static String fill(String text, String schema, String run) {
        return text.replace("IDLE_SESSION", idleSession).replace("@", schema).replaceAll("\\$(?![a-zA-Z])", run);
    }

    private static void expect(boolean allowed, String user, String action) {
        Rest.Answer answer = attempt(as(user), action);
        String description = user + ": " + action + " gave " + answer.text();
        if (!allowed) {
            assertThat(answer.code()).as(description).isIn(REFUSALS);
        } else if (REQUEST.matcher(action).matches()) {
            assertThat(answer.code()).as(description).isNotIn(REFUSALS).isNotIn("NOT_AUTHENTICATED", "INTERNAL_ERROR");
        } else {
            assertThat(answer.code()).as(description).isEqualTo("OK");
        }
    }

    private static Rest.Answer attempt(Rest user, String action) {
        Matcher request = REQUEST.matcher(action);
        return request.matches() ? user.send(request.group(1), request.group(2), request.group(3)) : user.sql(action);
    }

    private static void run(String user, String script) {
        expect(true, user, script);
    }

    private static Rest as(String user) {
        return Rest.basic(server.url(), user, user.equals("admin") ? Apps.PASSWORD : user);
    }
}
