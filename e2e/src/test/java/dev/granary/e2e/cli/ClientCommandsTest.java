package dev.granary.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.cli.Cli.Outcome;
import dev.granary.e2e.sql.Answers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** {@code granary sql} and {@code granary load} against a running server. */
@ExtendWith(SharedServers.Resolver.class)
class ClientCommandsTest {
    private static final String ROW = "SELECT 0.10 + 0.2 n, 'a,\"b\"' t, DATE '2024-01-31' d, '' e FROM dual";

    private final Cli cli;
    private final String url;
    private final GranaryClient client;

    ClientCommandsTest(SharedServers servers, @TempDir Path folder) {
        cli = new Cli(folder);
        url = servers.withCells(1).url().toString();
        client = servers.withCells(1).client();
    }

    @Test
    void printsATable() throws IOException {
        Outcome outcome = cli.run("sql", "--url", url, "-c", ROW);

        assertThat(outcome.status()).isZero();
        assertThat(outcome.out())
                .startsWith("  N  T      D           E\n")
                .contains("\n0.3  a,\"b\"  2024-01-31\n1 row in");
    }

    @Test
    void printsCsvForAScriptOnStandardInput() throws IOException {
        Outcome outcome =
                cli.feed("COMMIT;\n" + ROW + "\n/\nSELECT 'é;' x FROM dual", "sql", "--url", url, "--format", "csv");

        assertThat(outcome)
                .isEqualTo(new Outcome(0, "N,T,D,E\n0.3,\"a,\"\"b\"\"\",2024-01-31T00:00:00,\n\nX\né;\n", ""));
    }

    @Test
    void csvIsSpelledAsTheRestApiSpellsIt() throws IOException {
        Outcome outcome = cli.run("sql", "--url", url, "--format", "csv", "-c", """
                SELECT '' e FROM dual; SELECT 3d a, 2e23d b, 1e-5f c, 1e300d d, -1.5f e FROM dual""");

        assertThat(outcome.out()).isEqualTo("E\n\"\"\n\nA,B,C,D,E\n3,200000000000000000000000,0.00001,1E+300,-1.5\n");
    }

    @Test
    void printsJsonAndCommitsAtTheEnd() throws IOException {
        Files.writeString(
                cli.folder().resolve("s.sql"), "CREATE TABLE kept (n NUMBER); INSERT INTO kept VALUES (7);" + ROW);

        Outcome outcome = cli.run("sql", "--url", url, "--format", "json", "-f", "s.sql");

        JsonNode document = new ObjectMapper().readTree(outcome.out());
        assertThat(document.at("/results/1/rowsAffected").asInt()).isEqualTo(1);
        assertThat(document.at("/results/2/rows")).hasToString("[[0.3,\"a,\\\"b\\\"\",\"2024-01-31T00:00:00\",null]]");
        assertThat(document.at("/results/2/stats/rewrittenWith")).hasToString("[]");
        assertThat(document.at("/committed").asBoolean()).isTrue();
        assertThat(client.query("SELECT n FROM kept").value()).hasToString("7");
    }

    @Test
    void anErrorEndsTheScriptAndUndoesWhatWasNotCommitted() throws IOException {
        Outcome outcome = cli.run("sql", "--url", url, "-c", """
                CREATE TABLE undone (n NUMBER); INSERT INTO undone VALUES (1); COMMIT;
                INSERT INTO undone VALUES (2); SELECT nope FROM undone;
                INSERT INTO undone VALUES (4); COMMIT;""");

        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.err())
                .startsWith("Error at line 2, column 39: ")
                .endsWith("  INSERT INTO undone VALUES (2); SELECT nope FROM undone;\n" + " ".repeat(40) + "^\n");
        assertThat(client.query("SELECT SUM(n) FROM undone").value()).hasToString("1");
    }

    @Test
    void substitutesOnlyTheVariablesThatAreDefined() throws IOException {
        Files.writeString(cli.folder().resolve("s.sql"), """
                REM It's a remark; SELECT 1 FROM dual;
                set echo off verify off serveroutput on size 1000 format wrapped ti off timi off autocommit off
                show errors
                timing start load
                WHENEVER SQLERROR EXIT SQL.SQLCODE
                DEFINE tab = y&1.q&2;
                def who = 'O''''Neil $1 &note'
                PROMPT Making &tab, don't wait
                CREATE TABLE &tab._vars (t VARCHAR2(40));
                INSERT INTO admin.&&TAB._vars VALUES ('AT&T, R&D. & &who');
                SET DEFINE OFF
                INSERT INTO y24q1_vars VALUES ('a &tab');
                SET DEFINE ^
                INSERT INTO ^tab._vars VALUES ('b &tab ^tab..x');
                SET DEFINE ON
                UNDEFINE tab
                INSERT INTO y24q1_vars VALUES ('c &tab');
                EXIT
                DROP TABLE y24q1_vars;
                """.replace("\n", "\r\n"));

        Outcome outcome = cli.run("sql", "--url", url, "--define", "note=&2=x", "-f", "s.sql", "24", "1");

        assertThat(outcome.err()).isEqualTo("Making y24q1, don't wait\n");
        assertThat(Answers.lines(client.query("SELECT t FROM y24q1_vars ORDER BY t")))
                .containsExactly("AT&T, R&D. & O'Neil $1 &2=x", "a &tab", "b &tab y24q1.x", "c &tab");
    }

    @Test
    void runsScriptsWithinScriptsAndSpoolsThem() throws IOException {
        Path scripts = Files.createDirectories(cli.folder().resolve("scripts"));
        Files.writeString(scripts.resolve("main.sql"), """
                WHENEVER SQLERROR CONTINUE
                DROP TABLE nested;
                CREATE TABLE nested (t VARCHAR2(9));
                COLUMN total FORMAT 999 NEW_VALUE so_far
                @@add 'a b'
                INSERT INTO nested VALUES ('far too long');
                START scripts/add.sql c
                SPOOL counts
                PROMPT Counting
                SELECT COUNT(*) total FROM nested;
                SPOOL OFF
                @@add n&so_far
                COMMIT;
                @@add undone
                EXIT 7 ROLLBACK
                """);
        Files.writeString(scripts.resolve("add.sql"), "INSERT INTO nested VALUES ('&1')\n/\n");
        Files.writeString(scripts.resolve("loop.sql"), "\n@@loop");

        Outcome outcome = cli.run("sql", "--url", url, "--format", "csv", "-f", "scripts/main.sql");
        Outcome endless = cli.run("sql", "--url", url, "-c", "WHENEVER SQLERROR EXIT 5\n@scripts/loop");

        assertThat(outcome.status()).isEqualTo(7);
        assertThat(outcome.err()).contains("line 2", "TABLE_NOT_FOUND", "VALUE_TOO_LONG");
        assertThat(cli.folder().resolve("counts.lst")).hasContent("Counting\nTOTAL\n2\n");
        assertThat(Answers.lines(client.query("SELECT t FROM nested ORDER BY t")))
                .containsExactly("a b", "c", "n2");
        assertThat(endless.status()).isEqualTo(5);
        assertThat(endless.err())
                .startsWith("scripts/loop.sql: Error at line 2")
                .contains("LIMIT_EXCEEDED");
    }

    @Test
    void aLinkTakesItsPasswordFromTheEnvironmentAndNoErrorShowsIt() throws IOException {
        Outcome outcome = cli.run(
                "sql",
                "--url",
                url,
                "--format",
                "csv",
                "--define",
                ServerProcess.PASSWORD_VARIABLE,
                "-c",
                """
                DEFINE pw = &granary_password
                CREATE DATABASE LINK by_variable CONNECT TO admin IDENTIFIED BY "&pw" USING '%s';
                SELECT dummy FROM dual@by_variable;
                DROP DATABASE LINK by_variable;
                CREATE DATABASE LINK by_variable CONNECT TO admin IDENTIFIED BY "&pw" USING;
                """.formatted(url.replace("http", "granary")));

        assertThat(outcome.out()).isEqualTo("DUMMY\nX\n");
        assertThat(outcome.err()).startsWith("Error at line 5").doesNotContain(Apps.PASSWORD);
    }

    @Test
    void stagesFilesAndSaysWhatALoadPassedOver() throws IOException {
        Files.writeString(cli.folder().resolve("saved.csv"), "Report\n\nn;m\n1;2\n");
        client.execute("CREATE TABLE saved (n NUMBER, m NUMBER)");

        assertThat(cli.run("stage", "put", "--url", url, "saved.csv").out()).startsWith("Staged saved.csv");
        assertThat(cli.run("stage", "get", "--url", url, "saved.csv", "--as", "copy.csv")
                        .status())
                .isZero();
        assertThat(cli.run("load", "--url", url, "saved", "copy.csv").err())
                .startsWith("copy.csv: the header is on line 3");
        assertThat(client.query("SELECT n + m FROM saved").value()).hasToString("3");
    }

    @Test
    void loadsAllItsFilesOrNone() throws IOException {
        client.execute("CREATE TABLE loaded (n NUMBER(5,1), d DATE)");
        Files.writeString(cli.folder().resolve("good.csv"), "1,5;31.01.2024\n");
        Files.writeString(cli.folder().resolve("bad.csv"), "2;01.02.2024\nthree;02.02.2024\n");
        String load = "load --url " + url
                + " --no-header --delimiter ; --decimal , --date-format DD.MM.YYYY loaded good.csv ";

        Outcome refused = cli.run((load + "bad.csv").split(" ", -1));
        Outcome loaded = cli.feed("4;03.02.2024\n", (load + "-").split(" ", -1));

        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).hasLineCount(1).contains("bad.csv", "line 2", "three");
        assertThat(loaded.out()).startsWith("Loaded 2 rows into loaded");
        assertThat(client.query("SELECT SUM(n) FROM loaded").value()).hasToString("5.5");
    }

    @Test
    void helpIsACommandToo() throws IOException {
        assertThat(cli.run("help", "load").out()).contains("--date-format");
    }

    @Test
    void mistakesGetOneLine() throws IOException {
        Files.writeString(cli.folder().resolve("password"), "not the password");

        assertRefused(cli.run("sql", "--url", url, "--password-file", "password", "-c", ROW), 1, "password");
        assertRefused(cli.run("load", "--url", url, "t", "absent.csv"), 1, "absent.csv does not exist");
        assertRefused(cli.run("sql", "-c", ROW), 2, "either --data DIR or --url URL");
        assertRefused(cli.run("serve"), 2, "no command 'serve'");
        assertRefused(cli.run("load", "--data", "mistyped", "t", "password"), 1, "no warehouse in mistyped");
        assertRefused(cli.run("stage", "list", "--data", "mistyped"), 1, "no warehouse in mistyped");
        assertRefused(cli.run("standby", "status", "--data", "mistyped"), 1, "no warehouse in mistyped");
        assertThat(cli.folder().resolve("mistyped")).doesNotExist();
        assertRefused(
                cli.run("server", "--data", "d", "--port", url.replaceAll(".*:", "")), 1, "Cannot listen on port");
    }

    private static void assertRefused(Outcome outcome, int status, String reason) {
        assertThat(outcome.status()).isEqualTo(status);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).hasLineCount(1).startsWith("granary: ").contains(reason);
    }
}
