package dev.granary.sql.bind;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.sql.statement.Footprint;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a reader's privileges on each object that a binding meets, and remembers what it met. */
final class Clearance {
    final Rights reader;

    /** The schema of the policy, default or materialized view that is being bound; null for a user's own statement. */
    final @Nullable String home;

    final Set<Footprint.Use> uses = new LinkedHashSet<>();
    boolean hidesRows;
    boolean masksColumns;
    boolean confidential;

    /** What is being checked, and so what was refused if binding fails. */
    @Nullable
    ObjectName checking;

    /** Only names and types are wanted, so it is enough to see an object. */
    boolean describing;

    /** How many times an object was reached only by the privileges of a view's owner. */
    int borrowed;

    private final Snapshot snapshot;
    private final boolean trusted;
    private final Map<String, Rights> others = new HashMap<>();

    Clearance(Snapshot snapshot, String reader, @Nullable String home, boolean trusted) {
        this.snapshot = snapshot;
        this.reader = new Rights(snapshot, reader);
        this.home = home;
        this.trusted = trusted;
    }

    /** Whether no policy applies. */
    boolean isUnlimited() {
        return trusted || describing;
    }

    /** False if the name is that of something which is to seem not to exist. */
    boolean sees(String definer, ObjectName name) {
        return trusted
                || Securable.named(snapshot, name).map(rightsOf(definer)::sees).orElse(true);
    }

    /** @param definer whose text names the object: the reader's, or that of a view's owner */
    void require(String definer, Securable object, ObjectPrivilege privilege) {
        if (isUnlimited()) {
            return;
        }
        if (object.kind() != Securable.Kind.SEQUENCE && privilege != ObjectPrivilege.FLASHBACK) {
            uses.add(new Footprint.Use(privilege.name(), object.name()));
        }
        checking = object.name();
        boolean guarded = Rights.isProtected(snapshot, object.owner());
        confidential |= guarded;
        Rights owner = rightsOf(definer);
        owner.require(object, privilege);
        if (guarded && home != null && !home.equals(object.owner())) {
            throw new GranaryException(
                    ErrorCode.INSUFFICIENT_PRIVILEGES,
                    "Schema %s is protected, so the policies, defaults and materialized views of %s cannot use it"
                            .formatted(object.owner(), home));
        } else if (!reader.may(object, privilege)) {
            borrow(owner, object, privilege, guarded);
        }
        checking = null;
    }

    private void borrow(Rights owner, Securable object, ObjectPrivilege privilege, boolean guarded) {
        if (guarded && !owner.user().equals(object.owner())) {
            // An administrator can read, and replace, the views of a schema that is not protected.
            throw Rights.protects(object.owner());
        } else if (owner.grantorOf(object, privilege).isEmpty()) {
            throw owner.lacks(privilege + " on " + object
                    + " WITH GRANT OPTION, so nobody else can read it through a view of theirs");
        }
        borrowed++;
    }

    /** For a role or system privilege that the reader has only through a view of this owner's. */
    void borrow(Rights owner, String what, boolean mayPassOn) {
        if (isUnlimited()) {
            return;
        } else if (!mayPassOn) {
            throw owner.lacks(what + " WITH ADMIN OPTION, so nobody else can use it through a view of theirs");
        }
        borrowed++;
    }

    void require(String definer, SystemPrivilege privilege) {
        if (!trusted) {
            rightsOf(definer).require(privilege);
        }
    }

    Rights rightsOf(String user) {
        return user.equals(reader.user()) ? reader : others.computeIfAbsent(user, name -> new Rights(snapshot, name));
    }
}
