/* SPDX-License-Identifier: GPL-2.0 */
/* Work that is queued in a task holds a session and a member, which can outlive the close. */
#ifndef DSTRACE_DEVICE_REFERENCES_H
#define DSTRACE_DEVICE_REFERENCES_H

struct dstrace_member;
struct dstrace_session;

void dstrace_session_put(struct dstrace_session *session);
void dstrace_member_put(struct dstrace_member *member);

#endif /* DSTRACE_DEVICE_REFERENCES_H */
