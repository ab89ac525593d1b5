package dev.granary.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.JobsClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.client.StagingClient;
import dev.granary.e2e.Apps;
import dev.granary.e2e.Waiting;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What takes more than SQL to show: signing in, the audit trail, loads, links, transport, restarts and restores. */
class SecurityTest {
    private static final List<String> LOG = new CopyOnWriteArrayList<>();

    @TempDir
    static Path folder;

    private static Provider provider;
    private static ServerProcess server;

    @BeforeAll
    static void start() throws IOException {
        provider = new Provider();
        server = options("data").start();
    }

    private static ServerOptions options(String data) {
        return Apps.server(folder.resolve(data))
                .backupLocations(folder.resolve("backups").toString())
                .setting("granary.oidc.issuer", provider.issuer())
                .setting("granary.oidc.audience", "granary")
                .log(LOG::add);
    }

    @AfterAll
    static void stop() {
        server.close();
        provider.close();
    }

    @Test
    void aFloodOfGuessesIsRefusedAndLocksNobodyOut() {
        Rest owner = rest(create("target"));
        String token = owner.send("POST", "/v1/tokens", "").json().get("token").asText();
        HttpClient own = Rest.newClient();
        owner.send(own, "POST", "/v1/sql", "COMMIT");
        HttpClient stranger = Rest.newClient();
        List<CompletableFuture<Rest.Answer>> guesses = IntStream.range(0, 30)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> Rest.basic(server.url(), "target", "guess" + i)
                                .send(stranger, "POST", "/v1/sql", "COMMIT"),
                        work -> new Thread(work).start()))
                .toList();
        Waiting.await(() -> guesses.stream()
                .anyMatch(guess -> guess.isDone() && guess.join().status() == 429));
        assertThat(Rest.bearer(server.url(), token).sql("COMMIT").code()).isEqualTo("OK");
        assertThat(owner.send(own, "POST", "/v1/sql", "COMMIT").code()).isEqualTo("OK");
        List<Rest.Answer> answers =
                guesses.stream().map(CompletableFuture::join).toList();
        assertThat(answers)
                .filteredOn(answer -> answer.status() == 429)
                .hasSizeGreaterThan(15)
                .allMatch(answer ->
                        answer.response().headers().firstValue("Retry-After").isPresent());
        assertThat(owner.send(Rest.newClient(), "POST", "/v1/sql", "COMMIT").code())
                .isEqualTo("OK");
    }

    @Test
    void anApiTokenEndsWithItsDeletionOrANewPassword() {
        Rest user = rest(create("etl"));
        String text = user.send("PUT", "/v1/api-tokens/nightly?days=7", "")
                .json()
                .get("token")
                .asText();
        Rest token = Rest.bearer(server.url(), text);
        assertThat(Answers.lines(GranaryClient.withToken(server.url(), text, null)
                        .query("SELECT USER, token_name, ROUND(expires - created) FROM user_api_tokens")))
                .containsExactly("ETL | nightly | 7");
        assertThat(token.send("PUT", "/v1/api-tokens/more", "").code()).isEqualTo("NOT_AUTHENTICATED");
        assertThat(token.sql("ALTER USER etl IDENTIFIED BY stolen").code()).isEqualTo("INSUFFICIENT_PRIVILEGES");
        user.send("DELETE", "/v1/api-tokens/nightly", "");
        assertThat(token.sql("COMMIT").code()).isEqualTo("NOT_AUTHENTICATED");

        Rest second = Rest.bearer(
                server.url(),
                user.send("PUT", "/v1/api-tokens/second", "")
                        .json()
                        .get("token")
                        .asText());
        assertThat(second.sql("COMMIT").code()).isEqualTo("OK");
        assertThat(user.sql("ALTER USER etl IDENTIFIED BY changed REPLACE etl; SELECT 1 FROM dual")
                        .code())
                .isEqualTo("OK");
        assertThat(List.of(second.sql("COMMIT").code(), user.sql("COMMIT").code()))
                .containsOnly("NOT_AUTHENTICATED");
        assertThat(Rest.basic(server.url(), "etl", "changed").sql("COMMIT").code())
                .isEqualTo("OK");
    }

    @Test
    void onlyTheProvidersOwnTokensForThisAudienceSignIn() {
        admin().execute("CREATE USER sam IDENTIFIED GLOBALLY AS 'sam@example.com'; GRANT CONNECT TO sam");
        String claims = provider.claims("sam@example.com", "granary", 600);
        assertThat(Rest.bearer(server.url(), provider.sign(claims))
                        .sql("SELECT USER FROM dual")
                        .text())
                .contains("[[\"SAM\"]]");
        assertThat(List.of(
                        provider.sign(provider.claims("sam@example.com", "another", 600)),
                        provider.sign(provider.claims("sam@example.com", "granary", -600)),
                        provider.sign(provider.claims("admin", "granary", 600)),
                        provider.sign(claims.replace("http", "https")),
                        Provider.sign(claims, Provider.newKey()),
                        Provider.part("{'alg': 'none'}") + "." + Provider.part(claims) + ".",
                        "nonsense"))
                .allSatisfy(token -> assertThat(
                                Rest.bearer(server.url(), token).sql("COMMIT").code())
                        .isEqualTo("NOT_AUTHENTICATED"));
    }

    @Test
    void theTrailSaysWhoDidWhatAndNoSecretIsKept() throws IOException {
        admin().withIdempotencyKey("k")
                .execute(
                        "CREATE USER aud IDENTIFIED BY \"Zq7-first\"; GRANT CONNECT, RESOURCE, CREATE VIEW TO aud; CREATE TABLE theirs (n NUMBER)");
        Rest user = Rest.basic(server.url(), "aud", "Zq7-first");
        String token =
                user.send("PUT", "/v1/api-tokens/t", "").json().get("token").asText();
        user.sql(
                "CREATE TABLE t AS SELECT 'x' word FROM dual; CREATE VIEW v AS SELECT * FROM t; SELECT * FROM v; SELECT * FROM v; GRANT /* IDENTIFIED BY */ SELECT ON v TO admin");
        user.sql("SELECT * FROM admin.theirs");
        user.sql("DROP USER admin");
        Rest.basic(server.url(), "aud", "Zq7-wrong").sql("COMMIT");
        Rest.basic(server.url(), "Zq7-typo", "").sql("COMMIT");
        user.sql("ALTER USER aud IDENTIFIED BY 'Zq7-second' REPLACE 'Zq7-first'");

        assertThat(rows("""
                SELECT action_name, object_schema, object_name, return_code, SUM(events) FROM unified_audit_trail
                WHERE dbusername = 'AUD' AND event_timestamp > SYSDATE - 1 AND userhost = '127.0.0.1'
                GROUP BY action_name, object_schema, object_name, return_code"""))
                .containsExactlyInAnyOrder(
                        "LOGON | NULL | NULL | 0 | 5",
                        "LOGON | NULL | NULL | 1017 | 1",
                        "CREATE API TOKEN | NULL | NULL | 0 | 1",
                        "CREATE TABLE | AUD | T | 0 | 1",
                        "CREATE VIEW | AUD | V | 0 | 1",
                        "SELECT | AUD | V | 0 | 2",
                        "SELECT | AUD | T | 0 | 2",
                        "GRANT | AUD | V | 0 | 1",
                        "SELECT | ADMIN | THEIRS | 942 | 1",
                        "DROP USER | NULL | ADMIN | 1031 | 1",
                        "ALTER USER | NULL | AUD | 0 | 1");
        for (String change : List.of("DELETE FROM", "TRUNCATE TABLE", "DROP VIEW")) {
            assertRefused(ErrorCode.TABLE_NOT_FOUND, () -> admin().execute(change + " sys.unified_audit_trail"));
        }
        assertRefused(ErrorCode.LIMIT_EXCEEDED, () -> admin().execute("GRANT dba TO " + "admin,".repeat(700) + "aud"));
        List<String> kept = new ArrayList<>(LOG);
        List.of("v$sql", "unified_audit_trail", "dba_users", "dba_api_tokens")
                .forEach(view -> kept.addAll(rows("SELECT * FROM " + view)));
        try (Stream<Path> files = Files.list(folder.resolve("data/catalog"))) {
            for (Path file : files.toList()) {
                kept.add(new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1));
            }
        }
        assertThat(kept)
                .anyMatch(text -> text.contains("CREATE USER aud IDENTIFIED BY *"))
                .anyMatch(text -> text.contains("GRANT SELECT ON v TO admin"))
                .noneMatch(text -> text.toLowerCase(Locale.ROOT).contains("zq7-") || text.contains(token));
    }

    @Test
    void aLoadObeysPoliciesAndStagedFilesArePrivate() {
        GranaryClient loader = client(create("loader"));
        loader.execute("CREATE TABLE t (n NUMBER)");
        admin().execute("CREATE POLICY small ON loader.t USING (n < 10)");
        assertRefused(
                ErrorCode.POLICY_VIOLATED,
                () -> loader.load("t", "f.csv", text("n\n1\n20\n"), Map.of(), new Cancellation()));
        assertThat(loader.load("t", "f.csv", text("n\n1\n2\n"), Map.of(), new Cancellation()))
                .isEqualTo(2);

        new StagingClient(loader).put("private.csv", text("1"));
        assertThat(new StagingClient(admin()).list()).isEmpty();
        assertRefused(
                ErrorCode.FILE_NOT_FOUND,
                () -> admin().execute(
                                "CREATE TABLE peek (n NUMBER) ORGANIZATION EXTERNAL (DEFAULT DIRECTORY staging LOCATION ('private.csv')); SELECT * FROM peek"));
        admin().execute("DROP USER loader CASCADE");
        assertThat(new StagingClient(client(create("loader"))).list()).isEmpty();
    }

    @Test
    void aLinkNeedsItsHostAllowedAndSeesWhatItsUserSees() {
        String link = "CREATE DATABASE LINK self CONNECT TO linked IDENTIFIED BY linked USING 'granary://"
                + server.url().getAuthority() + "'";
        GranaryClient linked = client(create("linked"));
        admin().execute("""
                CREATE TABLE far AS SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 5; GRANT SELECT ON far TO linked;
                CREATE POLICY odd ON far USING (USER = 'ADMIN' OR MOD(n, 2) = 1); GRANT CREATE DATABASE LINK TO linked;""" + link);
        assertThat(rows("SELECT SUM(n) FROM admin.far@self")).containsExactly("9");
        assertRefused(
                ErrorCode.LINK_NOT_FOUND,
                () -> linked.execute("ALTER SESSION SET CURRENT_SCHEMA = admin; SELECT * FROM dual@self"));
        assertRefused(ErrorCode.INSUFFICIENT_PRIVILEGES, () -> linked.execute(link));
    }

    @Test
    void rulesOutlastARestartAndARestoreAndTransportCannotShedThem() {
        GranaryClient vault = client(create("vault"));
        create("guest");
        admin().execute("""
                CREATE TABLESPACE guarded; CREATE TABLESPACE locked_up; CREATE ROLE guests; GRANT guests TO guest;
                CREATE TABLE shown TABLESPACE guarded AS SELECT LEVEL n, 'word' w FROM dual CONNECT BY LEVEL <= 3;
                GRANT SELECT ON shown TO guests; ALTER USER guest SET CONTEXT app.n = '2'; ALTER USER vault ENABLE PROTECTION;
                CREATE POLICY one ON shown USING (n = SYS_CONTEXT('app', 'n')); CREATE MASK blank ON shown (w)""");
        vault.execute("CREATE TABLE gold TABLESPACE locked_up AS SELECT 7 n FROM dual");
        admin().execute("ALTER TABLESPACE guarded READ ONLY; ALTER TABLESPACE locked_up READ ONLY");
        JobsClient jobs = new JobsClient(admin());
        jobs.run("backup", Map.of("repository", "repo"));
        for (String tablespace : List.of("guarded", "locked_up")) {
            assertRefused(
                    ErrorCode.INSUFFICIENT_PRIVILEGES,
                    () -> jobs.run("export", Map.of("tablespaces", tablespace, "to", tablespace)));
        }
        for (String table : List.of("shown", "vault.gold")) {
            assertRefused(
                    ErrorCode.INSUFFICIENT_PRIVILEGES,
                    () -> jobs.run(
                            "recover",
                            Map.of("repository", "repo", "table", table, "renameTables", table + ":admin.copy")));
        }
        admin().execute("ALTER TABLESPACE locked_up READ WRITE");
        vault.execute("DROP TABLE gold");
        jobs.run("recover", Map.of("repository", "repo", "table", "vault.gold"));
        admin().execute("GRANT EXEMPT ACCESS POLICY TO admin");
        jobs.run("export", Map.of("tablespaces", "guarded", "to", "guarded"));
        admin().execute("REVOKE EXEMPT ACCESS POLICY FROM admin");
        assertThat(rows("SELECT sql_text FROM unified_audit_trail WHERE action_name = 'JOB'"))
                .anyMatch(job -> job.contains("export") && job.contains("guarded"));

        server.close();
        server = options("restored").start();
        new JobsClient(admin()).run("restore", Map.of("repository", "repo"));
        assertRulesHold();
        server.close();
        server = options("data")
                .setting("granary.links.hosts", "*.example.com:5432")
                .start();
        assertRulesHold();
        assertThat(
                        rows(
                                "SELECT COUNT(*) FROM unified_audit_trail WHERE action_name = 'CREATE POLICY' AND object_name = 'SHOWN'"))
                .containsExactly("1");
        String link = "CREATE DATABASE LINK listed CONNECT TO u IDENTIFIED BY p USING 'postgresql://%s/db'";
        assertRefused(ErrorCode.INSUFFICIENT_PRIVILEGES, () -> admin().execute(link.formatted("db.example.com:5433")));
        assertRefused(ErrorCode.INSUFFICIENT_PRIVILEGES, () -> admin().execute(link.formatted("badexample.com")));
        admin().execute(link.formatted("db.example.com"));
        server.close();
        server = options("data").setting("granary.unprotect-schema", "VAULT").start();
        assertThat(rows("SELECT n FROM vault.gold")).containsExactly("7");
    }

    private static void assertRulesHold() {
        assertThat(Answers.lines(client("guest").query("SELECT * FROM admin.shown")))
                .containsExactly("2 | NULL");
        assertThat(Answers.lines(client("vault").query("SELECT n FROM gold"))).containsExactly("7");
        assertRefused(ErrorCode.INSUFFICIENT_PRIVILEGES, () -> rows("SELECT n FROM vault.gold"));
    }

    private static void assertRefused(ErrorCode code, ThrowableAssert.ThrowingCallable work) {
        assertThatThrownBy(work)
                .isInstanceOfSatisfying(
                        GranaryException.class,
                        refusal -> assertThat(refusal.code())
                                .as(refusal.getMessage())
                                .isEqualTo(code));
    }

    private static String create(String user) {
        admin().execute("CREATE USER %1$s IDENTIFIED BY %1$s; GRANT CONNECT, RESOURCE TO %1$s".formatted(user));
        return user;
    }

    private static InputStream text(String content) {
        return new ByteArrayInputStream(content.getBytes(UTF_8));
    }

    private static List<String> rows(String query) {
        return Answers.lines(admin().query(query));
    }

    private static GranaryClient admin() {
        return server.client();
    }

    private static GranaryClient client(String user) {
        return new GranaryClient(server.url(), user, user);
    }

    private static Rest rest(String user) {
        return Rest.basic(server.url(), user, user);
    }
}
