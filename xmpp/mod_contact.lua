-- Makes one account a contact of everyone who asks for their roster, as a chat app does at each login.
-- So it stays one across restarts, though no roster is on disk.

local clone = require "util.stanza".clone;
local jid_bare = require "util.jid".bare;

local username = module:get_option_string("contact");
if username == "" then return; end
local contact = username .. "@" .. module.host;

local function link(owner, other, name)
	local account = prosody.bare_sessions[owner];
	if account and account.roster then
		local item = account.roster[other] or { name = name, groups = {} };
		item.subscription, item.ask = "both", nil;
		account.roster[other] = item;
		account.roster[false].version = true; -- so that no app goes by a copy that it kept
	end
end

module:hook("iq/self/jabber:iq:roster:query", function(event)
	local jid = event.origin.username .. "@" .. module.host;
	if event.stanza.attr.type == "get" and jid ~= contact then
		link(jid, contact, "Waymoot guide");
		link(contact, jid);
	end
end, 10);

module:hook("resource-bind", function(event)
	if event.session.username == username then
		for jid, account in pairs(prosody.bare_sessions) do
			if account.roster and account.roster[contact] then
				link(contact, jid);
			end
		end
	end
end);

-- Its plain replies reach each app that the person has open, such as one that only listens.
module:hook("message/full", function(event)
	local stanza, sender = event.stanza, event.origin;
	local addressee = prosody.full_sessions[stanza.attr.to];
	if sender.username == username and addressee and not stanza:get_child("x", "jabber:x:data") then
		for _, session in pairs(prosody.bare_sessions[jid_bare(stanza.attr.to)].sessions) do
			if session ~= addressee and session.presence then
				local copy = clone(stanza);
				copy.attr.to = session.full_jid;
				session.send(copy);
			end
		end
	end
end, 10);
