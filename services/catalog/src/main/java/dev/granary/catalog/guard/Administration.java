package dev.granary.catalog.guard;

import dev.granary.catalog.log.CommitLog;
import dev.granary.catalog.log.Imports;
import dev.granary.catalog.log.LocalSite;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Configuration;
import dev.granary.model.guard.GuardCommand;
import dev.granary.model.guard.GuardStatus;
import dev.granary.model.guard.Peer;
import dev.granary.model.guard.Refusal;
import dev.granary.model.guard.Role;
import dev.granary.model.guard.Site;
import dev.granary.model.guard.SiteState;
import dev.granary.model.guard.Terms;
import dev.granary.model.guard.Timing;
import dev.granary.protocol.channel.Address;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.GuardWire.Enrolment;
import dev.granary.protocol.wire.GuardWire.SiteCall;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Carries out an administrator's commands, one at a time. */
final class Administration {
    private static final Duration CATCH_UP = Duration.ofSeconds(30);
    private static final Duration SETTLE = Duration.ofSeconds(5);

    private final CommitLog log;
    private final LocalSite site;
    private final Guard guard;
    private final Reports reports;

    Administration(CommitLog log, Guard guard, Reports reports) {
        this.log = log;
        this.site = log.site();
        this.guard = guard;
        this.reports = reports;
    }

    GuardStatus status() {
        SiteState state = site.state();
        Refusal closed = site.get(Site::refusalToRead);
        return new GuardStatus(
                state.name(),
                state.role(),
                state.configured() ? state.reign().epoch() : log.shown().epoch(),
                state.reign().primary(),
                guard.address(),
                state.configuration().terms(),
                state.claim().inSync() != null,
                heldBy(state),
                closed == null ? null : closed.message(),
                log.setAsideCount(),
                state.configuration().sites().stream().map(reports::seen).toList());
    }

    private static @Nullable String heldBy(SiteState state) {
        return state.bound() != null && state.claim().inSync() == null
                ? state.bound().target()
                : null;
    }

    synchronized void run(GuardCommand command) {
        if (command instanceof GuardCommand.Join join) {
            join(join);
        } else if (command instanceof GuardCommand.Protect protect) {
            configure(protect.force(), old -> old.with(termsOf(protect, old)));
        } else if (command instanceof GuardCommand.Edit edit) {
            configure(false, old -> old.with(edited(old.site(edit.name()), edit)));
        } else if (command instanceof GuardCommand.Remove remove) {
            remove(remove.name(), remove.force());
        } else if (command instanceof GuardCommand.Switchover) {
            switchOver();
        } else if (command instanceof GuardCommand.Failover failover) {
            failOver(failover.acceptDataLoss());
        } else if (command instanceof GuardCommand.Isolate isolate) {
            reports.isolateFor(Duration.ofMillis(isolate.millis()));
        } else if (command instanceof GuardCommand.Reinstate) {
            reinstate();
        } else {
            new Imports(log).discardSetAside(((GuardCommand.Discard) command).commits());
        }
    }

    private void join(GuardCommand.Join join) {
        boolean returning = site.state().name().equals(join.name());
        if (returning && site.state().configuration().find(join.name()).isPresent()) {
            return;
        }
        String address = guard.address();
        if (address == null) {
            throw refusal("Start this warehouse with granary.guard.address set, so that its primary can reach it");
        }
        requireNetworkAddress(join.primaryAddress());
        SiteCall.Builder call = SiteCall.newBuilder().setAddress(address).setRecord(ModelCodec.encode(join));
        if (returning) {
            // The primary greets it again, and it then catches up as after any absence.
            enrol(join, call.setDatabaseId(log.databaseId()).build());
            site.await(own -> own.state().configuration().find(join.name()).isPresent(), SETTLE);
            return;
        }
        Imports imports = new Imports(log);
        imports.requireEmptyAndAlone();
        Enrolment enrolment = enrol(join, call.build());
        log.betweenCommits(store -> {
            imports.requireEmptyAndAlone();
            log.setDatabaseId(enrolment.getDatabaseId());
            site.change(own -> own.join(join.name(), ModelCodec.decode(enrolment.getState(), SiteState.class)));
            return true;
        });
    }

    private Enrolment enrol(GuardCommand.Join join, SiteCall call) {
        try {
            return guard.stubFor(join.primaryAddress())
                    .withDeadlineAfter(CATCH_UP.toMillis(), TimeUnit.MILLISECONDS)
                    .enrol(call);
        } catch (StatusRuntimeException failure) {
            throw Statuses.fromStatus(failure, "The primary at " + join.primaryAddress());
        }
    }

    private void configure(boolean force, UnaryOperator<Configuration> change) {
        site.change(own -> {
            requirePrimary();
            Configuration old = own.state().configuration();
            Configuration next = change.apply(old);
            if (!next.sites().equals(old.sites()) || !next.terms().equals(old.terms())) {
                own.configure(next);
            }
        });
        if (force) {
            site.change(Site::release);
        }
        site.await(own -> heldBy(own.state()) == null, SETTLE);
    }

    private Terms termsOf(GuardCommand.Protect protect, Configuration old) {
        String target = protect.target() == null
                ? old.terms().target()
                : old.site(protect.target()).name();
        if (site.state().name().equals(target)) {
            throw refusal(target + " is the primary, so it cannot be the failover target");
        }
        return new Terms(
                target,
                Objects.requireNonNullElse(protect.protection(), old.terms().protection()),
                Objects.requireNonNullElse(protect.automatic(), old.terms().automatic()));
    }

    private static Peer edited(Peer old, GuardCommand.Edit edit) {
        return new Peer(
                old.name(),
                requireNetworkAddress(Objects.requireNonNullElse(edit.address(), old.address())),
                Objects.requireNonNullElse(edit.url(), old.url()),
                Objects.requireNonNullElse(edit.applyDelayMillis(), old.applyDelayMillis()));
    }

    /** A removed site is not heard any more, so a target must first confirm the end of its terms. */
    private void remove(String name, boolean force) {
        configure(force, old -> {
            if (name.equals(site.state().name())) {
                throw refusal(name + " is the primary. Switch over first");
            }
            return name.equals(old.terms().target()) ? old.with(old.terms().withTarget(null)) : old;
        });
        configure(false, old -> {
            if (name.equals(heldBy(site.state()))) {
                throw new GranaryException(
                        ErrorCode.UNAVAILABLE,
                        "Standby %s has not confirmed that it is no longer the failover target. Try again when it is back, or force its removal"
                                .formatted(name));
            }
            return old.removed().contains(name) ? old : old.without(name);
        });
    }

    private void switchOver() {
        requirePrimary();
        String target = site.state().configuration().terms().target();
        if (target == null) {
            throw refusal("The primary has no failover target to change roles with");
        }
        if (!site.await(Site::isReadyToHandOver, CATCH_UP)) {
            throw new GranaryException(
                    ErrorCode.UNAVAILABLE, "Standby " + target + " is away or far behind; nothing was changed");
        }
        try {
            site.change(own -> own.handOver(true));
            site.await(own -> own.state().role() != Role.PRIMARY, SETTLE);
        } finally {
            site.change(own -> own.handOver(false));
        }
        if (site.state().role() == Role.PRIMARY) {
            throw new GranaryException(
                    ErrorCode.UNAVAILABLE,
                    "Standby " + target + " did not get the last commits in time; nothing was changed");
        }
        guard.greetAll();
        Peer successor = site.state().configuration().site(target);
        long end = System.nanoTime() + CATCH_UP.toNanos();
        while (reports.seen(successor).role() != Role.PRIMARY) {
            if (end - System.nanoTime() <= 0) {
                throw new GranaryException(
                        ErrorCode.UNAVAILABLE,
                        "This site has stepped down, but %s has not said that it took over. Start it, or fail over to this site"
                                .formatted(target));
            }
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    private void failOver(boolean acceptDataLoss) {
        SiteState state = site.state();
        if (state.role() == Role.SEEDING) {
            throw refusal("This standby has not been seeded yet, so it has nothing to take over with");
        } else if (state.configured()
                && state.configuration().find(state.name()).isEmpty()) {
            secede(acceptDataLoss);
        } else if (state.role() == Role.STANDBY || state.role() == Role.FENCED) {
            if (!site.await(Site::hasLostPrimary, Timing.SILENCE.multipliedBy(2))) {
                throw refusal("The primary, %s, is alive and well. Switch over there, which loses nothing"
                        .formatted(state.describePrimary()));
            }
            site.change(own -> {
                if (own.follows(state.reign())) {
                    requireNoLoss(acceptDataLoss || own.hasEveryCommit());
                    own.promote();
                }
            });
        }
        if (!site.await(own -> own.state().role() == Role.PRIMARY, CATCH_UP)) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, "This site did not become the primary; see its status");
        }
    }

    private void secede(boolean acceptDataLoss) {
        requireNoLoss(acceptDataLoss);
        log.betweenCommits(store -> {
            log.setDatabaseId(UUID.randomUUID().toString().replace("-", ""));
            site.change(own -> own.secede(log.state().snapshot().scn()));
            log.showWhatIsDue();
            log.commits().stopPipes();
            return true;
        });
    }

    private void requireNoLoss(boolean safeOrAccepted) {
        if (!safeOrAccepted) {
            throw new GranaryException(
                    ErrorCode.DATA_LOSS_NOT_ACCEPTED,
                    "This standby has the commits up to SCN %d, and the primary may have acknowledged later ones. Accept data loss to promote it"
                            .formatted(log.state().snapshot().scn()));
        }
    }

    private void reinstate() {
        boolean following = site.await(
                own -> {
                    guard.reinstate();
                    return own.state().role() == Role.STANDBY && guard.problem().isEmpty();
                },
                CATCH_UP);
        if (!following) {
            throw new GranaryException(
                    ErrorCode.UNAVAILABLE,
                    site.state().role() == Role.PRIMARY
                            ? "This warehouse has heard of no newer primary. Check that it can reach the other sites"
                            : "This warehouse has not caught up with %s yet, and goes on trying"
                                    .formatted(site.state().describePrimary()));
        }
    }

    private void requirePrimary() {
        if (!site.state().configured()) {
            throw refusal("This warehouse has no standby");
        } else if (site.state().role() != Role.PRIMARY) {
            throw refusal("Send this to the primary, " + site.state().describePrimary());
        }
    }

    private static String requireNetworkAddress(String address) {
        try {
            if (Address.parse(address) instanceof Address.Network) {
                return address;
            }
        } catch (GranaryException malformed) {
            // Its own error is for a setting, not a request.
        }
        throw refusal("A site's address must be HOST:PORT");
    }

    private static GranaryException refusal(String message) {
        return new GranaryException(ErrorCode.INVALID_REQUEST, message);
    }
}
