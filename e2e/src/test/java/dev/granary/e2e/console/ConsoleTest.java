package dev.granary.e2e.console;

import static dev.granary.e2e.console.Browser.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.standby.LocalPair;
import dev.granary.client.GranaryClient;
import dev.granary.client.JobsClient;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.guard.GuardCommand.Edit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console in Chromium. {@code -Dgranary.console.screenshots=DIR} keeps a picture of how each test ends. */
@EnabledIf(
        value = "dev.granary.e2e.console.Browser#isInstalled",
        disabledReason = "chromium and chromedriver are not on the PATH")
@ExtendWith(SharedServers.Resolver.class)
class ConsoleTest {
    private static final String PASSWORD = "pässword";
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final String CELLS = ".grid [role=cell]";
    private static final String WEST = "#standbys-page tbody tr:nth-child(2) td:nth-child(n+2):nth-child(-n+6)";
    private static final String EDITOR = ".editor textarea";
    private static final String ENDLESS =
            "SELECT /* endless */ MAX(a.id * b.id + c.id) FROM web.ids a, web.ids b, web.ids c";

    @TempDir
    static Path folder;

    private static Browser browser;
    private static ServerProcess server;
    private static GranaryClient owner;

    @BeforeAll
    static void signInAsTheOwner(SharedServers servers) {
        browser = new Browser(folder);
        server = servers.withCells(3);
        server.client().execute("""
                CREATE USER web IDENTIFIED BY "%1$s"; GRANT CONNECT, RESOURCE, CREATE MATERIALIZED VIEW, SELECT_CATALOG_ROLE, SYSBACKUP, ALTER SYSTEM TO web;
                CREATE USER web_guest IDENTIFIED BY "%1$s"; GRANT CONNECT TO web_guest;
                CREATE TABLESPACE web_old;
                CREATE TABLE web.sales (id NUMBER, yr NUMBER, region VARCHAR2(40))
                PARTITION BY RANGE (yr) SUBPARTITION BY LIST (region)
                SUBPARTITION TEMPLATE (SUBPARTITION n VALUES ('north'), SUBPARTITION s VALUES ('%2$s'))
                (PARTITION y0 VALUES LESS THAN (1) TABLESPACE web_old COMPRESS FOR ARCHIVE HIGH,
                 PARTITION y1 VALUES LESS THAN (2), PARTITION y2 VALUES LESS THAN (3), PARTITION y3 VALUES LESS THAN (4));
                INSERT INTO web.sales SELECT MOD(LEVEL * LEVEL * 7919, 1000003), MOD(LEVEL, 3), DECODE(MOD(LEVEL, 10), 0, '%2$s', 'north') FROM dual CONNECT BY LEVEL <= 9000;
                COMMIT; ALTER TABLESPACE web_old READ ONLY;
                CREATE TABLE web.ids AS SELECT id FROM web.sales; GRANT SELECT ON web.ids TO web_guest;
                CREATE TABLE web.secrets AS SELECT 1 id FROM dual; GRANT SELECT ON web.secrets TO web_guest;
                CREATE POLICY mine ON web.secrets USING (id = 2)""".formatted(PASSWORD, MARKUP));
        owner = new GranaryClient(server.url(), "web", PASSWORD);
        browser.open(server.url().toString());
        signIn("web");
    }

    @AfterEach
    void theBrowserHasNoComplaint(TestInfo test) throws IOException {
        keepPicture(test.getDisplayName().replace("()", ".png"));
        assertThat(browser.complaints()).isEmpty();
    }

    @AfterAll
    static void closeAndDrop() {
        if (browser != null) {
            browser.close();
            server.client().execute("DROP USER web CASCADE; DROP USER web_guest; DROP TABLESPACE web_old");
        }
    }

    @Test
    void textStaysTextAndNumbersKeepTheirDigitsInTheGridAndTheDownload() {
        String number = "12345678901234567890123456789.000000001";
        run("SELECT %s n, '%s' \"<b>\", '=1+1' f, -1 m, 'é\"],\\' q, NULL z FROM dual".formatted(number, MARKUP));

        assertThat(browser.texts(CELLS)).containsExactly(number, MARKUP, "=1+1", "-1", "é\"],\\", "");
        assertThat(browser.texts("[role=columnheader]")).contains("<b>");
        browser.press("Download CSV");
        eventually(
                () -> assertThat(folder.resolve("result.csv")).content(UTF_8).isEqualTo("""
                        \ufeff"N","<b>","F","M","Q","Z"
                        %s,"%s","'=1+1",-1,"é""],\\",
                        """.formatted(number, MARKUP)));
    }

    @Test
    void aHugeResultIsCutAndOnlyTheRowsInViewAreDrawn() {
        run("SELECT a.id + b.id n FROM sales a, sales b");

        browser.see(".messages", "Stopped after 200,000 rows");
        browser.script("document.querySelector('#worksheet-page .grid').scrollTop = 1e9");
        browser.see(".position", "200,000");
        assertThat(browser.texts(CELLS)).hasSizeBetween(10, 100);
    }

    @Test
    void aChartShowsExactValuesAndTextAsText() {
        run("SELECT region, COUNT(*) + 0.00000000000000000001 n FROM sales WHERE region <> 'north' GROUP BY region");

        browser.press("Chart");
        browser.click(".canvas canvas", "");
        browser.see(".canvas", MARKUP, "N: 900.00000000000000000001");
    }

    /** The part of a suggestion that was typed is set apart from the rest. */
    @Test
    void namesAreCompleted() {
        write("SELECT * FROM sal");
        browser.type(EDITOR, Keys.chord(Keys.CONTROL, " "));
        browser.see(".ace_autocomplete .ace_selected", "sal es table");
        browser.type(EDITOR, Keys.ENTER, " s WHERE s.");
        browser.see(".ace_autocomplete", "region", "VARCHAR2(40)");
        browser.type(EDITOR, "reg");
        browser.see(".ace_autocomplete .ace_selected", "reg ion");
        browser.type(EDITOR, Keys.ENTER, " = 'north'", Keys.chord(Keys.CONTROL, Keys.ENTER));

        browser.see(".summary", "8,100 rows", "4 of 8 partitions");
    }

    @Test
    void aTransactionOutlastsAnErrorAndTheEndOfAToken() {
        run("CREATE TABLE notes (n NUMBER);\nINSERT INTO notes VALUES (1);\nSELECT nothing FROM notes");

        browser.see(".problem", "ORA-00904");
        browser.see(".ace_gutter-cell.ace_error", "3");
        assertThat(Answers.lines(owner.query("SELECT * FROM notes"))).isEmpty();
        browser.script("sessionStorage.token = 'ended'");
        browser.press("Commit");
        browser.see("dialog", "Your sign-in has ended");
        signIn("web");
        browser.press("Commit");
        browser.see(".messages", "Committed");
        assertThat(Answers.lines(owner.query("SELECT * FROM notes"))).containsExactly("1");
        assertThat(browser.texts(".badge")).isEmpty();
    }

    @Test
    void cancelEndsTheStatementOnTheServer() {
        write(ENDLESS);
        browser.press("Run");
        eventually(() -> assertThat(endlessRuns()).isEqualTo("1"));

        browser.press("Cancel");
        browser.see(".messages", "Cancelled");
        eventually(() -> assertThat(endlessRuns()).isEqualTo("0"));
    }

    @Test
    void anotherUsersQueuedAndRunningStatementsAreListedAndCancelled() {
        GranaryClient admin = server.client();
        GranaryClient guest = new GranaryClient(server.url(), "web_guest", PASSWORD);
        admin.execute("""
                CREATE CONSUMER GROUP web_guests; ALTER CONSUMER GROUP web_guests ADD USER web_guest;
                CREATE RESOURCE PLAN web_plan (web_guests ACTIVE 1); ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = web_plan""");
        try {
            CompletableFuture<?> running = start(guest, ENDLESS);
            eventually(() -> assertThat(Answers.lines(
                            admin.query("SELECT active_sessions FROM v$rsrc_consumer_group WHERE name = 'WEB_GUESTS'")))
                    .containsExactly("1"));
            CompletableFuture<?> queued = start(guest, "SELECT MAX(id), '" + MARKUP + "' FROM web.ids");
            browser.press("Statements");
            browser.see("tbody tr", "WEB_GUESTS Queued", MARKUP);
            browser.see("tbody tr", "WEB_GUESTS Running", ENDLESS);
            assertThat(browser.texts("tbody tr")).noneMatch(row -> row.contains("gv$session"));

            browser.click("tr:has(.warn) button", "Cancel");
            assertCancelled(queued);
            assertThat(running).isNotDone();
            eventually(() -> assertThat(browser.texts(".badge.warn")).isEmpty());
            browser.click("tr:has(.good) button", "Cancel");
            assertCancelled(running);
        } finally {
            admin.execute(
                    "ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = ''; DROP RESOURCE PLAN web_plan; DROP CONSUMER GROUP web_guests");
        }
    }

    @Test
    void thePlanShowsRowsTimeAndBytesSavedAndRunsNoOtherStatement() {
        write("SELECT 1 FROM dual; DROP TABLE sales");
        browser.press("Explain");
        browser.see(".problem", "Select one statement");

        write("SELECT region, COUNT(*) FROM sales WHERE yr = 1 AND region <> 'a | b' GROUP BY region");
        browser.press("Analyze");

        long all = bytesOfSales("%");
        long read = bytesOfSales("Y1%");
        browser.see(".step.on-cells", "GROUP BY", "gives 2 rows in ");
        browser.see(".step", "GATHER", "2 rows in ", " ms gets ", "saves ");
        browser.see(
                "li li .step.on-cells",
                "SCAN FULL SALES",
                "3,000 rows",
                "gives 3,000 rows in ",
                "reads %.1f KiB, saves %.1f KiB".formatted(read / 1024.0, (all - read) / 1024.0),
                "partitions: 2 of 8");
    }

    @Test
    void aFileIsPreviewedAndThenLoadedIntoANewTable() throws IOException {
        Path file = Files.writeString(
                folder.resolve("price list.csv"),
                "Item name;Code;Price\n\"a;\"\"b\"\"\";007;0.10000000000000000001\n" + MARKUP + ";8;2\n");
        chooseForNewTable(file);

        eventually(() -> assertThat(browser.texts(CELLS))
                .containsExactly("a;\"b\"", "007", "0.10000000000000000001", MARKUP, "8", "2"));
        browser.click("button.primary", "Load");
        browser.see(".messages", "Loaded 2 rows");
        assertThat(Answers.lines(owner.query("SELECT item_name, code, price * 2 FROM price_list ORDER BY code")))
                .containsExactly("a;\"b\" | 007 | 0.20000000000000000002", MARKUP + " | 8 | 4");

        browser.type(
                "[name=file]",
                Files.writeString(folder.resolve("bad.csv"), "price\n1\n\"very\ncheap\"\n")
                        .toString());
        browser.see(CELLS, "very↵cheap");
        browser.click("button.primary", "Load");
        browser.see(".problem", "bad.csv, line 3, column PRICE");
    }

    @Test
    void aNewTableTakesFractionsOfSecondsAndKeepsAPlusSign() throws IOException {
        Path file = Files.writeString(folder.resolve("calls.csv"), "began,phone\n2024-01-02 03:04:05.678,+4930123\n");

        chooseForNewTable(file);
        browser.see(CELLS, "+4930123");
        browser.click("button.primary", "Load");

        browser.see(".messages", "Loaded 1 row");
        assertThat(Answers.lines(owner.query("SELECT TO_CHAR(began, 'SS.FF3'), phone FROM calls")))
                .containsExactly("05.678 | +4930123");
    }

    /** The file is larger than what is sent for its preview. */
    @Test
    void aParquetFileIsPreviewedAndThenLoadedIntoANewTable() throws IOException {
        Path file = folder.resolve("readings.parquet");
        try (DuckDbProcess writer = new DuckDbProcess(Apps.HOME, folder.resolve("writer.duckdb"))) {
            writer.run("""
                    COPY (SELECT i "Meter id", 0.10000000000000000001 rate, DATE '2024-02-29' taken, '%s' note, NULL::DOUBLE gap,
                                 rpad(i::VARCHAR, 3600, 'x') filler FROM range(10000) r(i))
                    TO %s (COMPRESSION uncompressed, ROW_GROUP_SIZE 2048)""".formatted(MARKUP, DuckDbProcess.literal(file)));
        }
        assertThat(file.toFile().length()).isGreaterThan(33 << 20);

        chooseForNewTable(file);
        browser.see(".messages", "The first 100 records of 3");
        assertThat(browser.texts(CELLS).subList(0, 5))
                .containsExactly("0", "0.10000000000000000001", "2024-02-29", MARKUP, "");
        browser.click("button.primary", "Load");

        browser.see(".messages", "Loaded 10,000 rows");
        assertThat(Answers.lines(
                        owner.query("SELECT SUM(meter_id), MAX(rate), TO_CHAR(MAX(taken), 'MM-DD') FROM readings")))
                .containsExactly("49995000 | 0.10000000000000000001 | 02-29");
    }

    @Test
    void aStandbysLagIsShownUntilItCatchesUp() throws IOException {
        try (LocalPair pair = new LocalPair(name -> Apps.server(folder.resolve(name)))) {
            pair.join();
            pair.guard("east").run(new Edit("west", null, null, 3_600_000L));
            pair.await(
                    "west", status -> status.seen("west").orElseThrow().site().applyDelayMillis() > 0);
            pair.client("east").execute("CREATE TABLE late (n NUMBER)");
            long scn =
                    pair.guard("east").status().progressOf("east").orElseThrow().scn();

            browser.open(pair.server("east").url().toString());
            signIn("admin", Apps.PASSWORD);
            browser.press("Standbys");
            browser.see("tbody tr", "east (this one) primary");
            browser.see(".content p", "west is the target, at maximum availability", "In sync");
            eventually(() -> {
                // Role, received and applied SCN, transport and apply lag.
                assertThat(browser.texts(WEST))
                        .satisfiesExactly(
                                role -> assertThat(role).isEqualTo("standby"),
                                received -> assertThat(Long.parseLong(received)).isGreaterThanOrEqualTo(scn),
                                applied -> assertThat(Long.parseLong(applied)).isLessThan(scn),
                                transport -> assertThat(transport).isEqualTo("0 ms"),
                                apply -> assertThat(apply).matches("[\\d.]+ s"));
            });
            keepPicture("aStandbysLag.png");

            pair.guard("east").run(new Edit("west", null, null, 0L));
            eventually(() -> assertThat(browser.texts(WEST)).endsWith("0 ms", "0 ms"));
        } finally {
            browser.open(server.url().toString());
        }
    }

    @Test
    void thePartitionMapIsRangeByListInThreeColourings() {
        browser.press("Partitions");
        browser.choose("[name=table]", "WEB.SALES");

        eventually(() -> assertThat(browser.texts(".map th"))
                .containsExactly("'north'", "'" + MARKUP + "'", "Y0 < 1", "Y1 < 2", "Y2 < 3", "Y3 < 4"));
        assertThat(legendOfTiles().subList(4, 7))
                .as("large, small and empty")
                .doesNotHaveDuplicates()
                .endsWith("empty");
        browser.choose("[name=colouring]", "Compression");
        eventually(() -> assertThat(legendOfTiles()).startsWith("ARCHIVE HIGH", "ARCHIVE HIGH", "BASIC"));
        browser.choose("[name=colouring]", "State");
        eventually(() -> assertThat(legendOfTiles())
                .containsExactly("READ ONLY", "READ ONLY", "ONLINE", "ONLINE", "ONLINE", "ONLINE", "EMPTY", "EMPTY"));
        browser.click(".tile", "");
        browser.see(".details", "Y0_N", "2,700", "WEB_OLD");
    }

    @Test
    void aStaleViewCanBeRefreshed() {
        owner.execute("""
                CREATE TABLE visits (n NUMBER); CREATE MATERIALIZED VIEW "It's, odd" AS SELECT COUNT(*) c FROM visits;
                INSERT INTO visits VALUES (1)""");
        browser.press("Views");

        browser.see("tr", "WEB.It's, odd", "STALE");
        browser.click("tr:has(.warn) button", "Refresh");
        browser.see("tr", "WEB.It's, odd", "FRESH");
    }

    @Test
    void aCubeIsDrilledDownAndUpAndSlicedByEachKindOfMember() {
        owner.execute("""
                CREATE TABLE orders (day DATE, land CHAR(3), city VARCHAR2(40), weight NUMBER, amt NUMBER);
                INSERT INTO orders VALUES (DATE '2023-11-02', 'F''R', '%1$s', 0.5, 1000.25), (DATE '2024-01-09', 'F''R', '%1$s', 0.5, 3000),
                  (DATE '2024-08-09', 'F''R', '%1$s', 2, 1000), (DATE '2024-08-09', 'F''R', NULL, 2, 4000), (DATE '2024-08-10', 'US', 'Reno', 2, 12000);
                CREATE CUBE "<i>'s" ON orders DIMENSION period TIME (day) DIMENSION place HIERARCHY (city CHILD OF land "<b>")
                  DIMENSION weight HIERARCHY (weight) MEASURES (SUM(amt) revenue, COUNT(DISTINCT city) cities)""".formatted(MARKUP));
        browser.press("Cubes");
        browser.choose("[name=dimension]", "PLACE");
        seeCells("F'R 9,000.25 42.9", "US 12,000 57.1");
        browser.see("th", "<b>");
        browser.see(".note", "Read from CB$<i>'s_1");
        browser.click("td button", "F'R");
        seeCells(MARKUP + " 5,000.25 55.6", "(none) 4,000 44.4");
        browser.click("td button", "(none)");
        browser.choose("[name=dimension]", "WEIGHT");
        seeCells("2 4,000 100");
        browser.click(".trail button", "F'R");
        seeCells("0.5 4,000.25 44.4", "2 5,000 55.6");
        browser.click("td button", "0.5");
        browser.choose("[name=dimension]", "PERIOD");
        seeCells("2023 1,000.25 1,000.25 25", "2024 3,000 1,000.25 3,000 75");
        browser.press("All of WEIGHT");
        browser.choose("[name=dimension]", "PLACE");
        browser.click("td button", MARKUP);
        browser.choose("[name=measure]", "CITIES");
        seeCells(MARKUP + " 1", "(none) 0");
        browser.choose("[name=measure]", "REVENUE");
        browser.choose("[name=dimension]", "PERIOD");
        browser.click("td button", "2024");
        seeCells("2024 Q1 3,000 1,000.25 3,000 75", "2024 Q3 1,000 4,000 25");
        browser.see(".trail", "All of PLACE", "F'R", MARKUP);
    }

    @Test
    void cellsBackupsAndStandbysAreListed() {
        browser.press("Cells");
        eventually(() -> assertThat(browser.texts("tbody tr")).hasSize(3).allMatch(row -> row.contains("ONLINE")));
        browser.press("Standbys");
        browser.see(".content", "has no standby");

        long scn = JobsClient.number(new JobsClient(owner).run("backup", Map.of("repository", "console")), "scn");
        browser.press("Backups");
        browser.see(".content", "Name a repository");
        browser.type("[name=repository]", "console", Keys.ENTER);
        browser.see("tbody tr", " UTC " + scn + " ");
    }

    @Test
    void aUserSeesOnlyWhatTheirPrivilegesAllow() {
        write("SELECT 'private' FROM dual");
        browser.press("Sign out");
        browser.type("[name=user]", "web_guest");
        browser.type("[name=password]", "wrong", Keys.ENTER);
        browser.see("dialog .problem", "password");
        assertThat(browser.texts("nav")).isEmpty();
        signIn("web_guest");
        try {
            browser.see(".user", "WEB_GUEST");
            assertThat(browser.texts(".editor")).noneMatch(text -> text.contains("private"));
            write("SELECT * FROM web.secrets");
            browser.press("Analyze");
            browser.see(".plan", "SECRETS", "the plan has no figures");
            assertThat(browser.texts(".step")).noneMatch(step -> step.matches(".*(\\d rows?|reads|gets).*"));
            browser.press("Partitions");
            browser.see(".content", "no partitioned tables");
            for (String page : List.of("Cells", "Backups", "Standbys")) {
                browser.press(page);
                browser.see("#" + page.toLowerCase(Locale.ROOT) + "-page .refusal", "You may not see this");
            }
        } finally {
            browser.press("Sign out");
            signIn("web");
        }
    }

    private static void seeCells(String... rows) {
        eventually(() -> assertThat(browser.texts("tbody tr"))
                .as(() -> "beside " + browser.texts(".problem"))
                .containsExactly(rows));
    }

    private static void chooseForNewTable(Path file) {
        browser.press("Upload");
        browser.choose("[name=table]", "A new table");
        browser.type("[name=file]", file.toString());
    }

    private static void keepPicture(String name) throws IOException {
        String pictures = System.getProperty("granary.console.screenshots");
        if (pictures != null) {
            browser.screenshot(Path.of(pictures, name));
        }
    }

    private static void signIn(String user) {
        signIn(user, PASSWORD);
    }

    private static void signIn(String user, String password) {
        browser.retype("[name=user]", user);
        browser.retype("[name=password]", password, Keys.ENTER);
        eventually(() -> assertThat(browser.texts("dialog")).isEmpty());
    }

    private static void write(String sql) {
        browser.press("Worksheet");
        browser.see(".hint", "Ctrl+Enter");
        browser.script("ace.edit(document.querySelector('.editor')).setValue(arguments[0], 1)", sql);
    }

    private static void run(String sql) {
        write(sql);
        browser.press("Run");
        browser.see("fieldset:enabled", "Run");
    }

    private static CompletableFuture<?> start(GranaryClient client, String sql) {
        return CompletableFuture.runAsync(() -> client.execute(sql), work -> new Thread(work).start());
    }

    private static void assertCancelled(CompletableFuture<?> statement) {
        assertThat(statement)
                .failsWithin(Duration.ofMinutes(1))
                .withThrowableThat()
                .havingCause()
                .hasFieldOrPropertyWithValue("code", ErrorCode.CANCELLED);
    }

    private static String endlessRuns() {
        return String.valueOf(owner.query(
                        "SELECT COUNT(*) FROM v$session WHERE sql_id IN (SELECT sql_id FROM v$sql WHERE sql_text = '"
                                + ENDLESS + "')")
                .value());
    }

    private static long bytesOfSales(String partitions) {
        return Long.parseLong(String.valueOf(owner.query(
                        "SELECT SUM(bytes) FROM user_segments WHERE segment_name = 'SALES' AND partition_name LIKE '"
                                + partitions + "'")
                .value()));
    }

    /** What the legend says of each tile's colour. */
    private static List<String> legendOfTiles() {
        return ((List<?>) browser.script("""
                const keys = [...document.querySelectorAll('.legend i')];
                return [...document.querySelectorAll('.tile')].map(tile =>
                  keys.find(key => key.style.background === tile.style.background)?.parentNode.textContent)""")).stream().map(String::valueOf).toList();
    }
}
