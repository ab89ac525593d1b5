package dev.granary.coordinator.system;

import dev.granary.coordinator.monitor.Monitor;
import dev.granary.coordinator.mview.Summaries;
import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.workload.ResourceManager;
import dev.granary.model.catalog.View;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.GuardStatus;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.CellWork;
import dev.granary.model.placement.Member;
import dev.granary.model.placement.StorageReport;
import dev.granary.model.security.Rights;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.model.workload.Load;
import dev.granary.protocol.catalog.StorageClient;
import dev.granary.protocol.cell.WorkClient;
import dev.granary.protocol.guard.GuardClient;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.statement.ProcedureCall;
import dev.granary.sql.statement.SetResumable;
import dev.granary.sql.statement.Statement;
import dev.granary.sql.system.Activity;
import dev.granary.sql.system.Activity.CellState;
import dev.granary.sql.system.Activity.SessionState;
import dev.granary.sql.system.Activity.SqlTotals;
import dev.granary.sql.system.Facts;
import dev.granary.sql.system.Statistic;
import dev.granary.sql.system.SystemScan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Supplies the rows of the built-in views. */
public final class SystemViewSource implements Activity {
    private final Monitor monitor;
    private final StorageClient storage;
    private final WorkClient work;
    private final GuardClient guard;
    private final ResourceManager resources;

    public SystemViewSource(
            Monitor monitor, StorageClient storage, WorkClient work, GuardClient guard, ResourceManager resources) {
        this.resources = resources;
        this.guard = guard;
        this.monitor = monitor;
        this.storage = storage;
        this.work = work;
    }

    public void addTo(Features features) {
        features.source(
                SystemScan.class,
                (view, positions, names, execution) -> prepare(
                        view,
                        positions,
                        names,
                        execution,
                        new Summaries(features.views(), this, execution, view.reader())));
        features.statement(SetResumable.class, (set, execution) -> {
            execution.session().activity().spaceWait().enable(set.setting());
            return Results.NOTHING;
        });
        features.procedure("DBMS_RESUMABLE.ABORT", (call, execution) -> abort(call));
        features.procedure("DBMS_TTS.TRANSPORT_SET_CHECK", TransportSetCheck::run);
    }

    private SuppliedRows prepare(
            SystemScan view, List<Integer> positions, List<String> names, Execution execution, Summaries summaries) {
        Session session = execution.session();
        Map<View, List<SqlType>> viewTypes = new HashMap<>();
        Rights reader = new Rights(execution.state().snapshot(), view.reader());
        Facts facts = new Facts(
                execution.state().snapshot(),
                reader,
                view.listsAll() && reader.has(SystemPrivilege.SELECT_ANY_DICTIONARY),
                session.activity().sid(),
                session.settings().context(),
                this,
                stored -> viewTypes.computeIfAbsent(stored, absent -> typesOf(stored, execution)),
                session.transportViolations(),
                summaries);
        return ListedRows.of(
                names,
                positions.stream().map(view.types()::get).toList(),
                view.read(facts, positions, execution.evaluator()));
    }

    private static List<SqlType> typesOf(View view, Execution execution) {
        String sql = "SELECT * FROM \"%s\".\"%s\""
                .formatted(view.name().schema(), view.name().name());
        try {
            return ((Statement.Select) execution.trusted().binder().bind(SqlText.of(sql), () -> {}))
                    .query()
                    .types();
        } catch (GranaryException invalid) {
            execution.cancellation().throwIfCancelled();
            return List.of();
        }
    }

    private void abort(ProcedureCall call) {
        Datum sid = call.bind(1, "SESSIONID").get("SESSIONID");
        monitor.session(sid instanceof Datum.Decimal number ? number.value().longValue() : 0)
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.INVALID_ARGUMENT, "This coordinator has no session with that SID"))
                .spaceWait()
                .abort();
    }

    @Override
    public long total(Statistic statistic) {
        return monitor.total(statistic);
    }

    @Override
    public List<SessionState> sessions() {
        return monitor.sessions();
    }

    @Override
    public List<SqlTotals> statements() {
        return monitor.statements().totals();
    }

    @Override
    public GuardStatus guard() {
        return guard.describe();
    }

    @Override
    public List<Load> loads() {
        return resources.loads();
    }

    @Override
    public Map<String, Long> cellCpuNanos() {
        return work.cpuNanosByGroup(
                members().stream().map(cell -> cell.member().cell()).toList());
    }

    private List<StorageReport.Cell> members() {
        return storage.describe().cells().stream()
                .filter(cell -> cell.member().state() != Member.State.DROPPED)
                .toList();
    }

    @Override
    public List<CellState> cells() {
        List<StorageReport.Cell> cells = members();
        Map<CellInfo, CellWork> answers =
                work.report(cells.stream().map(cell -> cell.member().cell()).toList());
        return cells.stream()
                .map(cell -> new CellState(cell, answers.get(cell.member().cell())))
                .toList();
    }
}
