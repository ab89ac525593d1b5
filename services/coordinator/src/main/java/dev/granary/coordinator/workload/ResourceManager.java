package dev.granary.coordinator.workload;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.granary.coordinator.monitor.Monitor;
import dev.granary.coordinator.monitor.SessionActivity;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.Results;
import dev.granary.engine.Engine;
import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.workload.Load;
import dev.granary.model.workload.Load.Count;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.WorkloadWire.Answer;
import dev.granary.protocol.wire.WorkloadWire.Answers;
import dev.granary.protocol.wire.WorkloadWire.Question;
import dev.granary.protocol.workload.WorkloadClient;
import dev.granary.sql.statement.StopSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A coordinator's part in the resource manager: it admits statements, stops them, and reports on them. */
public final class ResourceManager implements AutoCloseable {

    private static final long RULES_POLL_MILLIS = 500;

    private final Sessions sessions;
    private final Monitor monitor;
    private final WorkloadClient catalog;
    private final Engine engine;
    private final GroupTotals totals = new GroupTotals();
    private final ScheduledThreadPoolExecutor timers = new ScheduledThreadPoolExecutor(
            3,
            new ThreadFactoryBuilder()
                    .setNameFormat("granary-workload-%d")
                    .setDaemon(true)
                    .build());
    private final Ticket.Office office;

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until close, and throws nothing.
    public ResourceManager(Sessions sessions, WorkloadClient catalog, Supplier<Snapshot> latest, Engine engine) {
        this.sessions = sessions;
        this.monitor = sessions.monitor();
        this.catalog = catalog;
        this.engine = engine;
        office = new Ticket.Office(
                new Places(catalog, monitor.serial(), this::answer),
                totals,
                timers,
                sessions,
                ConcurrentHashMap.newKeySet());
        timers.setRemoveOnCancelPolicy(true);
        timers.execute(office.places()::keepTold);
        timers.scheduleWithFixedDelay(
                () -> tellQueued(latest), RULES_POLL_MILLIS, RULES_POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Any coordinator may have changed the rules. */
    private void tellQueued(Supplier<Snapshot> latest) {
        try {
            if (!office.queued().isEmpty()) {
                ResourceRules rules = ResourceRules.of(latest.get());
                office.queued().forEach(ticket -> ticket.follow(rules));
            }
        } catch (GranaryException away) {
            // Places gives up on a catalog that stays away.
        }
    }

    public void addTo(Features features) {
        features.statement(StopSession.class, (stop, execution) -> {
            stop(stop);
            return Results.NOTHING;
        });
        RuleProcedures.addTo(features);
    }

    /** The caller closes it when the statement ends. With {@code hidesRows}, no message gives an estimate. */
    public Admission admission(Session session, Snapshot snapshot, Cancellation cancellation, boolean hidesRows) {
        return session.caller().isInternal()
                ? Admission.FREE
                : new Ticket(office, ResourceRules.of(snapshot), session, cancellation, hidesRows);
    }

    /** This coordinator's, and that of every other that answers. */
    public List<Load> loads() {
        return Stream.concat(
                        Stream.of(load()),
                        catalog.ask(Question.getDefaultInstance()).getAnswersList().stream()
                                .filter(answer -> answer.getCoordinator() != monitor.serial())
                                .map(answer -> ModelCodec.decode(answer.getLoad(), Load.class)))
                .toList();
    }

    @Override
    public void close() {
        office.places().close();
        timers.shutdownNow();
    }

    private void stop(StopSession stop) {
        Question order = Question.newBuilder()
                .setKind(stop.kills() ? Question.Kind.KILL_SESSION : Question.Kind.CANCEL_SQL)
                .setCoordinator(stop.serial())
                .setSid(stop.sid())
                .setSqlId(stop.sqlId())
                .build();
        Answers answers = stop.serial() == monitor.serial()
                ? Answers.newBuilder().addAnswers(answer(order)).build()
                : catalog.ask(order);
        if (answers.getSilent() > 0) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, "The session's coordinator does not answer");
        } else if (answers.getAnswersList().stream().noneMatch(Answer::getFound)) {
            throw new GranaryException(
                    ErrorCode.SESSION_NOT_FOUND,
                    "There is no session with SID %d and SERIAL# %d; GV$SESSION lists them"
                            .formatted(stop.sid(), stop.serial()));
        }
    }

    private Answer answer(Question question) {
        Answer.Builder answer =
                Answer.newBuilder().setQuestion(question.getId()).setCoordinator(monitor.serial());
        Optional<SessionActivity> target = monitor.session(question.getSid());
        switch (question.getKind()) {
            case REPORT -> answer.setLoad(ModelCodec.encode(load()));
            case KILL_SESSION ->
                target.ifPresent(session -> sessions.kill(session, "An administrator killed the session"));
            case CANCEL_SQL ->
                target.filter(session -> question.getSqlId().isEmpty()
                                || question.getSqlId().equals(session.load().sqlId()))
                        .ifPresent(session -> session.stop(
                                new GranaryException(ErrorCode.CANCELLED, "An administrator cancelled the statement")));
            case UNRECOGNIZED -> {}
        }
        return answer.setFound(target.isPresent()).build();
    }

    private Load load() {
        Map<String, Map<Count, Long>> groups = new HashMap<>(totals.counts());
        engine.cpuNanosByGroup().forEach((group, nanos) -> {
            Map<Count, Long> counts = new HashMap<>(groups.getOrDefault(group, Map.of()));
            counts.put(Count.CONSUMED_CPU_TIME, TimeUnit.NANOSECONDS.toMillis(nanos));
            groups.put(group, counts);
        });
        return new Load(monitor.serial(), monitor.loads(), groups);
    }
}
