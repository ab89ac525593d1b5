package dev.granary.coordinator.auth;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.User;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.AuditRecord;
import dev.granary.model.security.Rights;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Who sent a request.
 *
 * @param credential what {@link #credentialOf} gave when they signed in
 * @param holds whether what they signed in with is still good in a later snapshot
 */
public record Caller(String user, Method method, String address, String credential, Predicate<Snapshot> holds) {
    public enum Method {
        PASSWORD,
        TOKEN,
        API_TOKEN,
        OIDC,

        /** A feed or a capture, which has its owner's privileges and no others. */
        BACKGROUND,
        /** Granary's own work, which no privilege limits and which is not audited. */
        INTERNAL
    }

    public static Caller internal(String user) {
        return new Caller(user, Method.INTERNAL, "", "", snapshot -> true);
    }

    public static Caller inBackground(String owner) {
        return new Caller(owner, Method.BACKGROUND, "", "", snapshot -> true);
    }

    /** A caller who is signed in until the user's credentials are set again. */
    public static Caller of(String user, Method method, String address, String credential) {
        return new Caller(
                user, method, address, credential, snapshot -> credential.equals(credentialOf(snapshot, user)));
    }

    /** Changes whenever a user's password or global name is set. */
    static String credentialOf(Snapshot snapshot, String user) {
        User known = snapshot.users().get(user);
        return known == null ? "" : known.passwordHash();
    }

    public boolean isInternal() {
        return method == Method.INTERNAL;
    }

    /** The caller's rights in a snapshot, in which what they signed in with must still hold. */
    public Rights rightsIn(Snapshot snapshot) {
        Rights rights = new Rights(snapshot, user);
        if (!isInternal()) {
            if (!holds.test(snapshot)) {
                throw new GranaryException(ErrorCode.NOT_AUTHENTICATED, "The password or token is no longer valid");
            }
            rights.requireSession();
        }
        return rights;
    }

    /** After setting their own password. */
    Caller with(User changed) {
        return of(user, method, address, changed.passwordHash());
    }

    public AuditRecord did(String action, @Nullable ObjectName object, @Nullable ErrorCode error, String sql) {
        return new AuditRecord(
                System.currentTimeMillis(),
                user,
                address,
                method.name(),
                action,
                object,
                error == null ? "" : error.name(),
                sql,
                1);
    }

    @Override
    public String toString() {
        return user;
    }
}
