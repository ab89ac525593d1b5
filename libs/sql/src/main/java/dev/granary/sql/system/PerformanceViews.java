package dev.granary.sql.system;

import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.placement.CellWork;
import dev.granary.sql.parse.Redaction;
import dev.granary.sql.session.Resumable;
import dev.granary.sql.system.Activity.CellState;
import dev.granary.sql.system.Activity.SessionState;
import dev.granary.sql.system.Activity.SqlTotals;
import dev.granary.sql.system.Activity.Suspension;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The V$ views, and those of resumable statements. */
final class PerformanceViews {
    private static final int SQL_TEXT_LENGTH = 1000;
    private static final List<Statistic> STATISTICS = List.of(Statistic.values());
    private static final DateTimeFormatter LOAD_TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd/HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    private record Count(long sid, Statistic statistic, long value) {}

    private record Row(SessionState session, String usualGroup) {}

    private record Waiter(SessionState session, Resumable resumable) {}

    private PerformanceViews() {}

    static List<SystemView<?>> all() {
        SystemView<Waiter> resumable = resumable();
        return List.of(
                new SystemView<Count>(
                                "V$SYSSTAT",
                                facts -> STATISTICS.stream()
                                        .map(statistic -> new Count(
                                                0, statistic, facts.activity().total(statistic))))
                        .number("STATISTIC#", count -> STATISTICS.indexOf(count.statistic()))
                        .text("NAME", count -> count.statistic().title)
                        .number("CLASS", count -> count.statistic().oracleClass)
                        .number("VALUE", count -> count.statistic().shown(count.value())),
                new SystemView<Statistic>("V$STATNAME", facts -> STATISTICS.stream())
                        .number("STATISTIC#", STATISTICS::indexOf)
                        .text("NAME", statistic -> statistic.title)
                        .number("CLASS", statistic -> statistic.oracleClass),
                sessionCounts("V$SESSTAT", PerformanceViews::counts),
                sessionCounts("V$MYSTAT", facts -> counts(facts).filter(count -> count.sid() == facts.sid())),
                WorkloadViews.withStanding(
                        sessions()
                                .from(
                                        (facts, session) -> new Row(
                                                session,
                                                ResourceRules.of(facts.snapshot())
                                                        .groupOf(session.user())),
                                        Row::session),
                        row -> row.session.standing(),
                        Row::usualGroup),
                statements(),
                cells(),
                resumable,
                resumable.own("USER_RESUMABLE"));
    }

    private static Stream<Count> counts(Facts facts) {
        return facts.sessions()
                .flatMap(session -> session.statistics().entrySet().stream()
                        .map(count -> new Count(session.sid(), count.getKey(), count.getValue())));
    }

    private static SystemView<Count> sessionCounts(String name, Function<Facts, Stream<Count>> rows) {
        return new SystemView<>(name, rows)
                .number("SID", Count::sid)
                .number("STATISTIC#", count -> STATISTICS.indexOf(count.statistic()))
                .number("VALUE", count -> count.statistic().shown(count.value()));
    }

    private static SystemView<SessionState> sessions() {
        return new SystemView<SessionState>("V$SESSION", facts -> facts.sessions())
                .number("SID", SessionState::sid)
                .number("SERIAL#", SessionState::serial)
                .text("USERNAME", SessionState::user)
                .text("SCHEMANAME", SessionState::user)
                .flag("STATUS", SessionState::active, "ACTIVE", "INACTIVE")
                .text("TYPE", session -> "USER")
                .text(
                        "SQL_ID",
                        session -> session.sql() == null ? null : session.sql().id())
                .date("SQL_EXEC_START", session -> session.active() ? session.since() : null)
                .text("PREV_SQL_ID", SessionState::previousSqlId)
                .date("LOGON_TIME", SessionState::logon)
                .number(
                        "LAST_CALL_ET",
                        session ->
                                Duration.between(session.since(), Instant.now()).toSeconds())
                .text("EVENT", PerformanceViews::event);
    }

    private static @Nullable String event(SessionState session) {
        if (isSuspended(session)) {
            return "statement suspended, wait error to be cleared";
        } else if (WorkloadViews.isQueued(session.standing())) {
            return WorkloadViews.QUEUE_EVENT;
        }
        return session.active() ? null : "SQL*Net message from client";
    }

    private static SystemView<SqlTotals> statements() {
        return new SystemView<SqlTotals>(
                        "V$SQL",
                        facts -> facts.activity().statements().stream().filter(sql -> facts.showsWorkOf(sql.user())))
                .text("SQL_ID", SqlTotals::id)
                .text("SQL_TEXT", PerformanceViews::shortText)
                .longText("SQL_FULLTEXT", SqlTotals::text)
                .text("PARSING_SCHEMA_NAME", SqlTotals::user)
                .text("FIRST_LOAD_TIME", sql -> LOAD_TIME.format(sql.firstLoad()))
                .date("LAST_ACTIVE_TIME", SqlTotals::lastActive)
                .number("USERS_EXECUTING", SqlTotals::executing)
                .number("EXECUTIONS", SqlTotals::executions)
                .number("FAILURES", SqlTotals::failures)
                .number("ROWS_PROCESSED", SqlTotals::rows)
                .number("ELAPSED_TIME", SqlTotals::micros)
                .number("IO_CELL_OFFLOAD_ELIGIBLE_BYTES", SqlTotals::bytesEligible)
                .number("IO_CELL_STORAGE_INDEX_SAVED_BYTES", SqlTotals::bytesSkipped)
                .number("IO_CELL_OFFLOAD_RETURNED_BYTES", SqlTotals::bytesReturned)
                .number("IO_INTERCONNECT_BYTES", SqlTotals::bytesReturned);
    }

    private static String shortText(SqlTotals sql) {
        return Redaction.cut(sql.text(), SQL_TEXT_LENGTH).replaceAll("\\R", " ");
    }

    private static SystemView<CellState> cells() {
        return new SystemView<CellState>("V$CELL", facts -> facts.activity().cells().stream())
                .text("CELL_NAME", cell -> cell.storage().member().cell().id())
                .text("CELL_PATH", cell -> cell.storage().member().cell().address())
                .text("FAILGROUP", cell -> cell.storage().member().failureGroup())
                .text("STATE", cell -> cell.storage().member().state().name())
                .flag("STATUS", cell -> cell.work() != null, "ONLINE", "OFFLINE")
                .number("COPIES", cell -> cell.storage().copies())
                .number("DAMAGED_COPIES", cell -> cell.storage().damagedCopies())
                .number("BYTES", cell -> cell.storage().bytes())
                .number("FLASH_CACHE_BYTES", work(CellWork::flashCacheBytes, 0))
                .number("FRAGMENTS", work(CellWork::fragments, 0))
                .number("ROWS_RETURNED", work(CellWork::rows, 0))
                .number("BYTES_RETURNED", work(CellWork::bytes, 0))
                .number("ELAPSED_SECONDS", work(CellWork::elapsedMicros, 6))
                .number("CPU_SECONDS", work(CellWork::cpuMicros, 6));
    }

    private static Function<CellState, @Nullable Number> work(ToLongFunction<CellWork> figure, int scale) {
        return cell -> cell.work() == null ? null : BigDecimal.valueOf(figure.applyAsLong(cell.work()), scale);
    }

    private static SystemView<Waiter> resumable() {
        return new SystemView<Waiter>(
                        "DBA_RESUMABLE",
                        facts -> facts.sessions()
                                .flatMap(session -> Stream.ofNullable(session.resumable())
                                        .map(resumable -> new Waiter(session, resumable))))
                .text("USERNAME", waiter -> waiter.session().user())
                .number("SESSION_ID", waiter -> waiter.session().sid())
                .number("INSTANCE_ID", waiter -> 1)
                .number("COORD_SESSION_ID", waiter -> null)
                .flag("STATUS", waiter -> isSuspended(waiter.session()), "SUSPENDED", "NORMAL")
                .number("TIMEOUT", waiter -> waiter.resumable().timeoutSeconds())
                .date(
                        "START_TIME",
                        waiter -> waiter.session().active() ? waiter.session().since() : null)
                .date("SUSPEND_TIME", suspension(Suspension::suspended))
                .date("RESUME_TIME", suspension(Suspension::resumed))
                .text(
                        "NAME",
                        waiter -> Objects.requireNonNullElse(
                                waiter.resumable().name(),
                                "User %s, Session %d, Instance 1"
                                        .formatted(
                                                waiter.session().user(),
                                                waiter.session().sid())))
                .text(
                        "SQL_TEXT",
                        waiter -> waiter.session().sql() == null
                                ? null
                                : shortText(waiter.session().sql()))
                .number("ERROR_NUMBER", suspension(wait -> wait.resumed() == null ? wait.errorNumber() : 0))
                .text(
                        "ERROR_MSG",
                        suspension(wait -> wait.resumed() == null
                                ? String.format(Locale.ROOT, "ORA-%05d: %s", wait.errorNumber(), wait.error())
                                : null));
    }

    private static <V> Function<Waiter, @Nullable V> suspension(Function<Suspension, @Nullable V> value) {
        return waiter -> waiter.session().suspension() == null
                ? null
                : value.apply(waiter.session().suspension());
    }

    private static boolean isSuspended(SessionState session) {
        return session.suspension() != null && session.suspension().resumed() == null;
    }
}
